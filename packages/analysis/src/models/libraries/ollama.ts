import type { SdkModel } from "../library-model.ts";

export const ollama: SdkModel = {
  packages: /^ollama(\/|$)/,
  types: ["Tool"],
  clientMethods: { chat: ["tools"] },
};
