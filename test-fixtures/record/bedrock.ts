import { BedrockRuntimeClient, ConverseCommand, type Message } from "@aws-sdk/client-bedrock-runtime";
import { apiKey, buildInstructions, describeSearch, runConversations } from "./shared.ts";

const client = new BedrockRuntimeClient({
  endpoint: process.env.STUB_HTTP2_URL as string,
  region: "us-east-1",
  defaultsMode: "standard",
  credentials: { accessKeyId: "fake", secretAccessKey: apiKey },
});

await runConversations(async (fault, questions) => {
  let messages: Message[] = [];
  for (const text of questions) {
    messages.push({ role: "user", content: [{ text }] });
    if (fault === "history") messages = messages.slice(-3); // cause: messages
    const toolSpec = { name: "search", description: describeSearch(fault), inputSchema: { json: { type: "object" } } };
    const command = new ConverseCommand({
      modelId: "anthropic.claude-sonnet-5",
      toolConfig: { tools: [{ toolSpec }] },
      system: [{ text: buildInstructions(fault) }],
      messages,
    });
    const { output } = await client.send(command); // request
    messages.push(output?.message as Message);
    console.log(output?.message?.content);
  }
});
