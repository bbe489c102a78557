import type { SdkModel } from "../library-model.ts";

export const mistral: SdkModel = {
  packages: /^@mistralai\/mistralai(\/|$)/,
  types: ["Tool"],
  clientMethods: { "chat.complete": ["tools"], "chat.stream": ["tools"], "chat.parse": ["tools"] },
};
