import type { SdkModel } from "../library-model.ts";

export const bedrock: SdkModel = {
  packages: /^@aws-sdk\/client-bedrock-runtime$/,
  isAudited: true,
  provider: "bedrock",
  toolType: { from: "@aws-sdk/client-bedrock-runtime", name: "Tool" },
  types: ["Tool"],
  functions: { ConverseCommand: ["toolConfig", "tools"], ConverseStreamCommand: ["toolConfig", "tools"] },
};
