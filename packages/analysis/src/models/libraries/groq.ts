import type { SdkModel } from "../library-model.ts";

export const groq: SdkModel = {
  packages: /^groq-sdk(\/|$)/,
  types: ["ChatCompletionTool"],
  clientMethods: { "completions.create": ["tools"] },
};
