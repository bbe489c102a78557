import type { SdkModel } from "../library-model.ts";

export const effect: SdkModel = {
  packages: /^(effect\/(unstable\/)?ai|@effect\/ai)$/,
  helpers: { "Tool.make": { name: 0, config: 1 } },
  functions: { "Toolkit.make": [] },
};
