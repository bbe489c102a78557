import type { SdkModel } from "../library-model.ts";

export const piAi: SdkModel = {
  packages: /^@(mariozechner|earendil-works)\/pi-ai(\/|$)/,
  types: ["Tool"],
  functions: { complete: ["tools"], completeSimple: ["tools"], stream: ["tools"], streamSimple: ["tools"] },
  optionsIndexes: { complete: 1, completeSimple: 1, stream: 1, streamSimple: 1 },
};
