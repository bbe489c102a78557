import { createAnthropic } from "@ai-sdk/anthropic";
import { ChatAnthropic } from "@langchain/anthropic";
import { HumanMessage, SystemMessage, type BaseMessage } from "@langchain/core/messages";
import { generateText, stepCountIs, tool, ToolLoopAgent } from "ai";
import { z } from "zod";
import { apiKey, baseURL } from "./shared.ts";

const createModel = (url: string) => createAnthropic({ apiKey, baseURL: url })("claude-sonnet-5");

let topicCount = 0;
const research = tool({
  description: "Asks a subagent.",
  inputSchema: z.object({}),
  execute: async () => {
    const messages = [{ role: "user" as const, content: `Topic ${++topicCount}` }];
    return (await generateText({ model: createModel(baseURL), messages, tools: {} })).text;
  },
});
const publish = tool({ description: "Publishes a report.", inputSchema: z.object({}) });
const options = { model: createModel(`${baseURL}/tool-call`), tools: { research, publish }, stopWhen: stepCountIs(4) };

await generateText({ // request: tools
  ...options,
  prompt: "Write a report.",
  prepareStep: ({ stepNumber }) => {
    if (stepNumber > 0) return { activeTools: ["research"] }; // cause: tools
  },
});

const agent = new ToolLoopAgent({
  ...options,
  prepareStep: ({ messages }) => ({
    messages: messages.length > 5 ? [messages[0], ...messages.slice(-4)] : messages, // cause: messages
  }),
});
await agent.generate({ prompt: "Keep researching." }); // request: messages

const chat = new ChatAnthropic({ apiKey, anthropicApiUrl: baseURL, model: "claude-haiku-4-5" });
const history: BaseMessage[] = [];
for (const question of ["What time is it?", "And now?"]) {
  const system = new SystemMessage(`Today is ${new Date().toISOString()}`); // cause: system
  history.push(new HumanMessage(question));
  history.push(await chat.invoke([system, ...history])); // request: system
}
