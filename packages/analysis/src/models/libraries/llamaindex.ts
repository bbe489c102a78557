import type { SdkModel } from "../library-model.ts";

export const llamaindex: SdkModel = {
  packages: /^(llamaindex|@llamaindex\/[\w-]+)(\/|$)/,
  helpers: { tool: { config: 0 } },
  functions: { agent: ["tools"] },
  clientMethods: { chat: ["tools"], exec: ["tools"] },
};
