import type { SdkModel } from "../library-model.ts";

export const googleAdk: SdkModel = {
  packages: /^@google\/adk$/,
  helpers: { FunctionTool: { config: 0 }, LongRunningFunctionTool: { config: 0 } },
  functions: { LlmAgent: ["tools"] },
};
