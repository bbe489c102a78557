import type { SdkModel } from "../library-model.ts";

export const firebase: SdkModel = {
  packages: /^(@firebase|firebase)\/(ai|vertexai)$/,
  provider: "google",
  types: ["FunctionDeclaration"],
  functions: { getGenerativeModel: ["tools"] },
  optionsIndexes: { getGenerativeModel: 1 },
};
