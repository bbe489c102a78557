import type { SdkModel } from "../library-model.ts";

export const copilotkit: SdkModel = {
  packages: /^@copilotkit\/runtime(\/|$)/,
  helpers: { defineTool: { config: 0 } },
  functions: { BuiltInAgent: ["tools"] },
};
