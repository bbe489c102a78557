import type { SdkModel } from "../library-model.ts";

export const opencode: SdkModel = {
  packages: /^@opencode-ai\/plugin(\/|$)/,
  helpers: { tool: { config: 0 } },
  keyedByName: true,
};
