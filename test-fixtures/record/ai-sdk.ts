import { createOpenAI } from "@ai-sdk/openai";
import { jsonSchema, streamText, tool, type ModelMessage } from "ai";
import { apiKey, baseURL, buildInstructions, describeSearch, runConversations } from "./shared.ts";

const model = createOpenAI({ apiKey, baseURL })("gpt-5.6");

function shortenOldReplies(messages: ModelMessage[]): ModelMessage[] {
  return messages.map((message, index) => {
    if (message.role !== "assistant" || index >= messages.length - 4) return message;
    return { ...message, content: "[reply omitted]" }; // cause: messages
  });
}

await runConversations(async (fault, questions) => {
  const history: ModelMessage[] = [];
  for (const question of questions) {
    history.push({ role: "user", content: question });
    const result = streamText({ // request
      model,
      tools: { search: tool({ description: describeSearch(fault), inputSchema: jsonSchema({ type: "object" }) }) },
      system: buildInstructions(fault),
      messages: fault === "history" ? shortenOldReplies(history) : history,
    });
    history.push({ role: "assistant", content: await result.text });
    console.log(history.at(-1));
  }
});
