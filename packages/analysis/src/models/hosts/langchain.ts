import type { FlowModel } from "../flow-model.ts";

/** LangChain's system messages and middleware. */
export const langchainMiddleware: FlowModel = {
  sinks: [
    { name: "SystemMessage()", role: "system-prompt" },
    { name: "dynamicSystemPromptMiddleware()", role: "system-prompt" },
    { name: "systemMessage.concat()", role: "system-prompt" },
  ],
};
