import Anthropic from "@anthropic-ai/sdk";
import { apiKey, baseURL, buildInstructions, describeSearch, runConversations } from "./shared.ts";

interface Erased {
  first: string;
  second: string;
}

const client = new Anthropic({ apiKey, baseURL });

await runConversations(async (fault, questions) => {
  const history: Anthropic.MessageParam[] = [];
  for (const question of questions) {
    history.push({ role: "user", content: question });
    const reply = await client.messages.create({ // request
      model: "claude-sonnet-5",
      max_tokens: 9,
      cache_control: { type: "ephemeral" },
      tools: [{ name: "search", description: describeSearch(fault), input_schema: { type: "object" } }],
      system: buildInstructions(fault),
      messages: history.slice(fault === "history" ? -3 : 0), // cause: messages
    });
    history.push({ role: "assistant", content: reply.content });
    console.log(reply.id);
  }
});
