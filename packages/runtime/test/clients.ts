import { createAnthropic } from "@ai-sdk/anthropic";
import { createOpenAI } from "@ai-sdk/openai";
import Anthropic from "@anthropic-ai/sdk";
import { BedrockRuntimeClient, ConverseCommand, type Tool } from "@aws-sdk/client-bedrock-runtime";
import { GoogleGenAI } from "@google/genai";
import { generateText, jsonSchema, streamText, tool, type LanguageModel } from "ai";
import OpenAI from "openai";

export const API_KEY = "dummy-key-0123";

/** One request, independent of any SDK. The turns alternate, from the user's. */
export interface TestRequest {
  tools: { name: string; description: string }[];
  system: string;
  turns: string[];
  stream?: boolean;
}

/** Sends a request through a real SDK, and returns the reply's text. */
export type Client = (fetch: typeof globalThis.fetch, testRequest: TestRequest) => Promise<string>;

const schema = { type: "object" as const, properties: { city: { type: "string" as const } } };
const ephemeral = { type: "ephemeral" as const };

function getMessages({ turns }: TestRequest) {
  return turns.map((content, index) => ({ role: index % 2 ? ("assistant" as const) : ("user" as const), content }));
}

async function joinText<Event>(events: AsyncIterable<Event>, getText: (event: Event) => string | null | undefined) {
  let text = "";
  for await (const event of events) text += getText(event) ?? "";
  return text;
}

const anthropic: Client = async (fetch, testRequest) => {
  const client = new Anthropic({ apiKey: API_KEY, fetch });
  // As applications do it: the last message becomes a block to carry the marker, and a string again next turn.
  const messages = getMessages(testRequest).map(({ role, content: text }, index) => ({
    role,
    content:
      index === testRequest.turns.length - 1 ? [{ type: "text" as const, text, cache_control: ephemeral }] : text,
  }));
  const tools = testRequest.tools.map((definition) => ({ ...definition, input_schema: schema }));
  const request = { model: "claude-sonnet-5", max_tokens: 9, messages, system: testRequest.system, tools };
  if (testRequest.stream) return client.messages.stream(request).finalText();
  const [block] = (await client.messages.create(request)).content;
  return block?.type === "text" ? block.text : "";
};

const openaiChat: Client = async (fetch, testRequest) => {
  const { completions } = new OpenAI({ apiKey: API_KEY, fetch }).chat;
  const request = {
    model: "gpt-5.6",
    messages: [{ role: "system" as const, content: testRequest.system }, ...getMessages(testRequest)],
    tools: testRequest.tools.map((definition) => ({
      type: "function" as const,
      function: { ...definition, parameters: schema },
    })),
  };
  if (!testRequest.stream) return (await completions.create(request)).choices[0]!.message.content!;
  const stream = await completions.create({ ...request, stream: true, stream_options: { include_usage: true } });
  return joinText(stream, (chunk) => chunk.choices[0]?.delta.content);
};

const openaiResponses: Client = async (fetch, testRequest) => {
  const { responses } = new OpenAI({ apiKey: API_KEY, fetch });
  const request = {
    model: "gpt-5.6",
    input: getMessages(testRequest),
    instructions: testRequest.system,
    tools: testRequest.tools.map((definition) => ({
      type: "function" as const,
      ...definition,
      parameters: schema,
      strict: false,
    })),
  };
  if (!testRequest.stream) return (await responses.create(request)).output_text;
  const stream = await responses.create({ ...request, stream: true });
  return joinText(stream, (event) => (event.type === "response.output_text.delta" ? event.delta : ""));
};

function createAiSdkClient(createModel: (fetch: typeof globalThis.fetch) => LanguageModel): Client {
  return async (fetch, testRequest) => {
    const request = {
      model: createModel(fetch),
      system: testRequest.system,
      messages: getMessages(testRequest),
      providerOptions: { anthropic: { cacheControl: ephemeral } },
      tools: Object.fromEntries(
        testRequest.tools.map(({ name, description }) => [
          name,
          tool({ description, inputSchema: jsonSchema(schema) }),
        ]),
      ),
    };
    return testRequest.stream ? streamText(request).text : (await generateText(request)).text;
  };
}

export const gemini: Client = async (fetch, testRequest) => {
  const { models } = new GoogleGenAI({ apiKey: API_KEY, vertexai: false, httpOptions: { fetch } });
  const functionDeclarations = testRequest.tools.map((definition) => ({ ...definition, parametersJsonSchema: schema }));
  const request = {
    model: "gemini-2.5-flash",
    contents: testRequest.turns.map((text, index) => ({ role: index % 2 ? "model" : "user", parts: [{ text }] })),
    config: { systemInstruction: testRequest.system, tools: [{ functionDeclarations }] },
  };
  if (!testRequest.stream) return (await models.generateContent(request)).text!;
  return joinText(await models.generateContentStream(request), (chunk) => chunk.text);
};

/** The clients whose provider reports both reads and writes. */
export const CLIENTS: Record<string, Client> = {
  Anthropic: anthropic,
  "OpenAI Chat": openaiChat,
  "OpenAI Responses": openaiResponses,
  "AI SDK on Anthropic": createAiSdkClient((fetch) => createAnthropic({ apiKey: API_KEY, fetch })("claude-sonnet-5")),
  "AI SDK on OpenAI": createAiSdkClient((fetch) => createOpenAI({ apiKey: API_KEY, fetch })("gpt-5.6")),
};

export function createBedrockTools(tools: TestRequest["tools"]): Tool[] {
  return tools.map((definition) => ({ toolSpec: { ...definition, inputSchema: { json: schema } } }));
}

/** The body that the AWS SDK sends. It takes a request handler, not a `fetch`. */
export async function captureBedrockBody(
  testRequest: TestRequest,
  tools = createBedrockTools(testRequest.tools),
): Promise<string> {
  let sent = "";
  const client = new BedrockRuntimeClient({
    region: "us-east-1",
    defaultsMode: "standard",
    credentials: { accessKeyId: "dummy", secretAccessKey: "dummy" },
    requestHandler: {
      async handle({ body }: { body: string | Uint8Array }) {
        sent = typeof body === "string" ? body : new TextDecoder().decode(body);
        return { response: { statusCode: 200, headers: {}, body: Buffer.from("{}") } };
      },
    },
  });
  const cachePoint = { cachePoint: { type: "default" as const } };
  const messages = getMessages(testRequest).map(({ role, content: text }, index) => ({
    role,
    content: index === testRequest.turns.length - 1 ? [{ text }, cachePoint] : [{ text }],
  }));
  const system = [{ text: testRequest.system }];
  await client.send(
    new ConverseCommand({ modelId: "anthropic.claude-sonnet-5", messages, system, toolConfig: { tools } }),
  );
  return sent;
}
