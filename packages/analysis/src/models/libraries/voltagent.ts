import type { SdkModel } from "../library-model.ts";

export const voltagent: SdkModel = {
  packages: /^@voltagent\/core$/,
  helpers: { createTool: { config: 0 }, tool: { config: 0 } },
  functions: { Agent: ["tools"] },
};
