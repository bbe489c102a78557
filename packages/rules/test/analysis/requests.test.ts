import { describe } from "vitest";
import { testInvalidCases, testValidCases } from "../support/cases.ts";

describe("where tools are sent", () => {
  testInvalidCases("no-sorted-tools", {
    "Anthropic's toolRunner": `
      import { load } from "@acme/catalogue";
      export const run = (messages) => anthropic.beta.messages.toolRunner({ tools: load().sort(byName), messages }); // <- fault
    `,
    "OpenAI's runTools": `
      import { load } from "@acme/catalogue";
      export const run = (messages) => openai.chat.completions.runTools({ tools: load().sort(byName), messages }); // <- fault
    `,
    "OpenAI's legacy functions": `
      import { load } from "@acme/catalogue";
      export const run = (messages) => openai.chat.completions.create({ functions: load().sort(byName), messages }); // <- fault
    `,
    "OpenAI Responses": `
      import { load } from "@acme/catalogue";
      export const run = (input) => openai.responses.stream({ tools: load().sort(byName), input }); // <- fault
    `,
    "OpenAI Agents": `
      import { load } from "@acme/catalogue";
      import { Agent } from "@openai/agents";
      export const agent = new Agent({ name: "Lettings", tools: load().sort(byName) }); // <- fault
    `,
    "the Claude Agent SDK": `
      import { load } from "@acme/catalogue";
      import { createSdkMcpServer } from "@anthropic-ai/claude-agent-sdk";
      export const server = createSdkMcpServer({ name: "lettings", tools: load().sort(byName) }); // <- fault
    `,
    "LangChain's bindTools": `
      import { load } from "@acme/catalogue";
      export const bind = (llm) => llm.bindTools(load().sort(byName)); // <- fault
    `,
    "LangChain's invoke": `
      import { ChatOpenAI } from "@langchain/openai";
      export const run = (messages) => new ChatOpenAI().invoke(messages, { tools: TOOLS.toSorted(byName) }); // <- fault
    `,
    "Gemini's chats": `
      import { load } from "@acme/catalogue";
      export const chat = (ai) => ai.chats.create({ config: { tools: [{ functionDeclarations: load().sort(byName) }] } }); // <- fault
    `,
    "Bedrock's ConverseStreamCommand": `
      import { load } from "@acme/catalogue";
      import { ConverseStreamCommand } from "@aws-sdk/client-bedrock-runtime";
      export const command = (messages) => new ConverseStreamCommand({ messages, toolConfig: { tools: load().reverse() } }); // <- fault
    `,
    "Mastra's toolsets": `
      import { Agent } from "@mastra/core/agent";
      const agent = new Agent({ name: "Lettings", model: claude });
      export const run = (prompt) => agent.stream(prompt, { toolsets: { flats: Object.fromEntries(Object.entries(TOOL_SET).sort()) } }); // <- fault
    `,
    "an MCP tools/list handler": `
      import { ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
      export const serve = (server) => server.setRequestHandler(ListToolsRequestSchema, async () => ({ tools: TOOLS.toSorted(byName) })); // <- fault
    `,
    "an MCP handler that is named by a string": `
      export const serve = (server) => server.setRequestHandler("tools/list", () => ({ tools: TOOLS.toSorted(byName) })); // <- fault
    `,
    "registrations in a loop": `
      export function register(server) {
        for (const each of TOOLS.toSorted(byName)) { // <- fault
          server.registerTool(each.name, { description: each.description, inputSchema: each.input_schema }, () => ({}));
        }
      }`,
    "plain fetch": `
      import { load } from "@acme/catalogue";
      export function run(messages) {
        const body = { model: "gpt-5", messages, tools: load().sort(byName) }; // <- fault
        return fetch("https://api.openai.com/v1/chat/completions", { method: "POST", body: JSON.stringify(body) });
      }`,
    axios: `
      import axios from "axios";
      export const run = (messages) => axios.post("https://api.anthropic.com/v1/messages", { model: "claude-opus-5", messages, tools: TOOLS.toSorted(byName) }); // <- fault
    `,
    "a request that is built first": `
      export function run(messages) {
        const request = { model: "claude-opus-5", messages };
        request.tools = TOOLS.toSorted(byName); // <- fault
        return anthropic.messages.create(request);
      }`,
    "a request inside a handler": `
      export const delegate = tool({
        description: "Delegate.",
        inputSchema: z.object({ task: z.string() }),
        execute: ({ task }) => anthropic.messages.create({ tools: TOOLS.toSorted(byName), messages: [task] }), // <- fault
      });`,
  });
});

describe("a tools key that is no request", () => {
  testValidCases({
    "in a log entry": `
      export const log = (logger, model) => logger.info({ model, tools: TOOLS.toSorted(byName) }, "starting");`,
    "in a count of tokens": `
      import { estimate } from "@acme/tokens";
      export const size = () => estimate({ tools: TOOLS.toSorted(byName) });`,
    "in Twilio's messages.create": `
      // no sink
      export const text = (twilio, to) => twilio.messages.create({ to, body: TOOLS.toSorted(byName).map((each) => each.name).join() });`,
  });
});
