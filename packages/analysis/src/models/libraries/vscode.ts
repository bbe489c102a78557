import type { SdkModel } from "../library-model.ts";

export const vscode: SdkModel = {
  packages: /^vscode$/,
  types: ["LanguageModelChatTool"],
  clientMethods: { sendRequest: ["tools"] },
  optionsIndexes: { sendRequest: 1 },
};
