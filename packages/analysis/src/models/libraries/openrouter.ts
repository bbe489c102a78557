import type { SdkModel } from "../library-model.ts";

export const openrouter: SdkModel = {
  packages: /^@openrouter\/sdk(\/|$)/,
  clientMethods: { "chat.send": ["chatRequest", "tools"] },
};
