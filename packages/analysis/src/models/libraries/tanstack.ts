import type { SdkModel } from "../library-model.ts";

export const tanstack: SdkModel = {
  packages: /^@tanstack\/ai$/,
  helpers: { toolDefinition: { config: 0 } },
  functions: { chat: ["tools"] },
};
