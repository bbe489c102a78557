import OpenAI from "openai";
import { apiKey, baseURL, buildInstructions, describeSearch, runConversations, type Fault } from "./shared.ts";

class Assistant {
  readonly #client = new OpenAI({ apiKey, baseURL });
  readonly #history: OpenAI.ChatCompletionMessageParam[] = [];

  async ask(fault: Fault, question: string): Promise<void> {
    this.#history.push({ role: "user", content: question });
    if (fault === "history" && this.#history.length > 3) {
      this.#history.splice(0, 2); // cause: messages
    }
    // This helper sends its request from a timer.
    const stream = this.#client.chat.completions.stream({ // request
      model: "gpt-5.6",
      tools: [{ type: "function", function: { name: "search", description: describeSearch(fault) } }],
      messages: [{ role: "system", content: buildInstructions(fault) }, ...this.#history],
    });
    const content = await stream.finalContent();
    this.#history.push({ role: "assistant", content });
    console.log(content);
  }
}

await runConversations(async (fault, questions) => {
  const assistant = new Assistant();
  for (const question of questions) await assistant.ask(fault, question);
});
