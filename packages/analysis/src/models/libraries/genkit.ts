import type { SdkModel } from "../library-model.ts";

export const genkit: SdkModel = {
  packages: /^genkit(\/|$)/,
  helpers: { tool: { config: 0, handler: 1 }, dynamicTool: { config: 0, handler: 1 } },
  clientMethods: {
    generate: ["tools"],
    generateStream: ["tools"],
    chat: ["tools"],
    definePrompt: ["tools"],
    defineAgent: ["tools"],
  },
};
