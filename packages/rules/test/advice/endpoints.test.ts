import path from "node:path";
import { findRequests, Project } from "@prompt-cache/analysis";
import { expect, test } from "vitest";
import { getAdditionAdvice, getRestrictionAdvice, getTextReplyAdvice } from "../../src/wording/advice.ts";
import { createProject } from "../support/project.ts";

const HANDLER = "reject the call in the tool's handler";
const LAST_MESSAGE = "ask for a text reply in the last message";
const ALLOWED_TOOLS = "set `tool_choice` to `allowed_tools`";
const OPENAI = 'import OpenAI from "openai";';

function getAdvice(source: string, files = {}) {
  const root = createProject({ "agent.ts": source, ...files });
  const project = new Project(root);
  const [request] = findRequests(project.getSourceFile(path.join(root, "agent.ts"))!);
  expect(request).toBeDefined();
  return [getRestrictionAdvice, getAdditionAdvice, getTextReplyAdvice].map((get) => get(request, project));
}

const callChat = (model: string) => `client.chat.completions.create({ model: ${model}, tools, messages });`;

test.each([
  ["Groq's client", `import Groq from "groq-sdk"; const client = new Groq(); ${callChat("model")}`],
  [
    "Claude behind a gateway",
    `${OPENAI} const client = new OpenAI({ baseURL: "https://gateway.test/v1" }); ${callChat('"anthropic/claude-opus-5"')}`,
  ],
  [
    "a configurable server",
    `${OPENAI} const client = new OpenAI({ baseURL: process.env.URL }); ${callChat('"gpt-5"')}`,
  ],
  ["another vendor's model", `${OPENAI} const client = new OpenAI(); ${callChat('"llama-4"')}`],
  ["an unknown client and model", callChat("model")],
  ["a Claude model without tool changes", 'client.messages.create({ model: "claude-sonnet-5", tools, messages });'],
  ["Gemini", 'ai.models.generateContent({ model: "gemini-3-pro", contents, config: { tools } });'],
  [
    "the AI SDK's gateway",
    'import { generateText } from "ai"; generateText({ model: "openai/gpt-5", tools, messages });',
  ],
  [
    "the AI SDK's OpenAI provider on another server",
    `import { generateText } from "ai"; import { createOpenAI } from "@ai-sdk/openai";
     const local = createOpenAI({ baseURL: "https://models.test/v1" });
     generateText({ model: local("qwen"), tools, messages });`,
  ],
])("%s gets only the advice that holds on every API", (_name, source) => {
  expect(getAdvice(source)).toEqual([HANDLER, HANDLER, LAST_MESSAGE]);
});

test.each([
  ["an OpenAI model on an unknown client", callChat('"gpt-5"')],
  ["OpenAI's client with an unknown model", `${OPENAI} const client = new OpenAI({ apiKey }); ${callChat("model")}`],
  ["a client in a field", `${OPENAI} class Agent { client = new OpenAI(); run() { this.${callChat("model")} } }`],
])("%s gets OpenAI's options", (_name, source) => {
  expect(getAdvice(source)).toEqual([ALLOWED_TOOLS, ALLOWED_TOOLS, 'set `tool_choice: "none"`']);
});

test("a client is resolved through imports", () => {
  const source = `import { client } from "./index.js"; ${callChat('"gpt-5"')}`;
  const files = {
    "index.ts": 'export { gateway as client } from "./gateway.js";',
    "gateway.ts": `${OPENAI} export const gateway = new OpenAI({ baseURL: "https://gateway.test" });`,
  };
  expect(getAdvice(source, files)).toEqual([HANDLER, HANDLER, LAST_MESSAGE]);
});
