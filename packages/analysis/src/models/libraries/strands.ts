import type { SdkModel } from "../library-model.ts";

export const strands: SdkModel = {
  packages: /^@strands-agents\/sdk$/,
  helpers: { tool: { config: 0 } },
  functions: { Agent: ["tools"] },
};
