import type { SdkModel } from "../library-model.ts";

export const cohere: SdkModel = {
  packages: /^cohere-ai(\/|$)/,
  types: ["ToolV2"],
  clientMethods: { chat: ["tools"], chatStream: ["tools"] },
};
