import { findDefinitions, findRequests, getSourceText, SourceFile } from "@prompt-cache/analysis";
import { describe, expect, test } from "vitest";
import { testInvalidCases } from "../support/cases.ts";

const CONFIG = { wrappers: [], builders: [], ignore: [] };

/** For each library: its model's name, an import, and a statement that sends `LIST`. */
const REQUESTS = [
  ["agent-kit", 'import { createAgent } from "@inngest/agent-kit"', "createAgent({ name, tools: LIST })"],
  ["anthropic", "", "client.beta.messages.thread({ tools: LIST })"],
  ["cohere", 'import { CohereClientV2 } from "cohere-ai"', "client.chatStream({ tools: LIST })"],
  ["copilot-sdk", 'import { CopilotClient } from "@github/copilot-sdk"', "client.createSession({ tools: LIST })"],
  ["copilotkit", 'import { BuiltInAgent } from "@copilotkit/runtime/v2"', "new BuiltInAgent({ tools: LIST })"],
  ["effect", 'import { Toolkit } from "effect/ai"', "Toolkit.make(...LIST)"],
  ["fastmcp", 'import { FastMCP } from "fastmcp"', "server.addTools(LIST)"],
  ["firebase", 'import { getGenerativeModel } from "firebase/ai"', "getGenerativeModel(ai, { tools: LIST })"],
  ["genkit", 'import { genkit } from "genkit"', "ai.generateStream({ prompt, tools: LIST })"],
  ["google-adk", 'import { LlmAgent } from "@google/adk"', "new LlmAgent({ tools: LIST })"],
  ["groq", 'import Groq from "groq-sdk"', "groq.chat.completions.create({ tools: LIST })"],
  ["livekit", 'import { voice } from "@livekit/agents"', "new voice.Agent({ tools: LIST })"],
  ["llamaindex", 'import { openai } from "@llamaindex/openai"', "llm.chat({ messages, tools: LIST })"],
  ["mistral", 'const { Mistral } = require("@mistralai/mistralai")', "client.chat.complete({ tools: LIST })"],
  ["ollama", 'const { default: ollama } = await import("ollama")', "ollama.chat({ tools: LIST })"],
  ["openrouter", 'import { OpenRouter } from "@openrouter/sdk"', "client.chat.send({ chatRequest: { tools: LIST } })"],
  ["pi-agent", 'import { Agent } from "@mariozechner/pi-agent-core"', "new Agent({ initialState: { tools: LIST } })"],
  ["pi-ai", 'import { complete } from "@earendil-works/pi-ai"', "complete(model, { messages, tools: LIST })"],
  ["strands", 'import { Agent } from "@strands-agents/sdk"', "new Agent({ tools: LIST })"],
  ["tanstack", 'import { chat } from "@tanstack/ai"', "chat({ adapter, messages, tools: LIST })"],
  ["voltagent", 'import { Agent } from "@voltagent/core"', "new Agent({ tools: LIST })"],
  ["vscode", 'import * as vscode from "vscode"', "model.sendRequest(messages, { tools: LIST })"],
  [undefined, "", "new InvokeModelCommand({ modelId, body: JSON.stringify({ messages, tools: LIST }) })"],
] as const;

/** For each library: its model's name, an import, and a statement that defines a tool with `FIELDS`. */
const DEFINITIONS = [
  ["agent-kit", 'import { createTool } from "@inngest/agent-kit"', "createTool(FIELDS)"],
  ["cohere", 'import type { Cohere } from "cohere-ai"', "const find: Cohere.ToolV2 = { function: FIELDS }"],
  ["copilot-sdk", 'import { defineTool } from "@github/copilot-sdk"', "defineTool(name, FIELDS)"],
  ["copilotkit", 'import { defineTool } from "@copilotkit/runtime/v2"', "defineTool(FIELDS)"],
  ["effect", 'import { Tool } from "@effect/ai"', "Tool.make(name, FIELDS)"],
  ["firebase", 'import type { FunctionDeclaration } from "firebase/ai"', "const find: FunctionDeclaration = FIELDS"],
  ["genkit", 'import { tool } from "genkit/beta"', "tool(FIELDS, run)"],
  ["google-adk", 'import { FunctionTool } from "@google/adk"', "new FunctionTool(FIELDS)"],
  ["livekit", 'import { llm } from "@livekit/agents"', "llm.tool(FIELDS)"],
  ["llamaindex", 'import { tool } from "llamaindex"', "tool(FIELDS)"],
  ["opencode", 'import { tool } from "@opencode-ai/plugin"', "tool(FIELDS)"],
  ["pi-agent", 'import type { AgentTool } from "@earendil-works/pi-agent-core"', "const find: AgentTool = FIELDS"],
  ["pi-ai", 'import type { Tool } from "@mariozechner/pi-ai"', "const find: Tool = FIELDS"],
  ["strands", 'import { tool } from "@strands-agents/sdk"', "tool(FIELDS)"],
  ["tanstack", 'import { toolDefinition } from "@tanstack/ai"', "toolDefinition(FIELDS)"],
  ["voltagent", 'import { createTool } from "@voltagent/core"', "createTool(FIELDS)"],
  ["vscode", 'import * as vscode from "vscode"', "const find: vscode.LanguageModelChatTool = FIELDS"],
] as const;

function describeRequests(text: string) {
  return findRequests(new SourceFile("agent.ts", text)).map(({ sdk, tools }) => [sdk, tools && getSourceText(tools)]);
}

describe("requests", () => {
  test.each(REQUESTS)("finds the tools of a %s request", (sdk, header, statement) => {
    expect(describeRequests(`${header}; ${statement}`)).toEqual([[sdk, "LIST"]]);
  });

  test("ignores a method with a common name in a file that does not import its library", () => {
    expect(describeRequests("room.chat({ tools: LIST }); ai.defineAgent({ tools: LIST })")).toEqual([]);
  });

  testInvalidCases(
    "no-sorted-tools",
    Object.fromEntries(
      REQUESTS.map(([sdk = "InvokeModel", header, statement]) => [
        `reports a ranking in a ${sdk} request`,
        `${header};
        export const uses = new Map<string, number>();
        export function send(messages) {
          ${statement.replace("LIST", "TOOLS.toSorted((a, b) => uses.get(b.name) - uses.get(a.name))")}; // <- fault
          // repaired: ${statement.replace("LIST", "TOOLS")};
        }`,
      ]),
    ),
  );
});

describe("definitions", () => {
  test.each(DEFINITIONS)("finds a %s definition", (sdk, header, statement) => {
    const file = new SourceFile("tools.ts", `${header}; ${statement.replace("FIELDS", "{ description: TEXT }")}`);
    const found = findDefinitions(file, CONFIG).map((tool) => [tool.sdk, getSourceText(tool.description!)]);
    expect(found).toEqual([[sdk, "TEXT"]]);
  });

  testInvalidCases(
    "no-volatile-definition",
    Object.fromEntries(
      DEFINITIONS.map(([sdk, header, statement]) => [
        `reports a clock in a ${sdk} definition`,
        `${header};
        ${statement.replace("FIELDS", "{ description: `Finds a flat as of ${Date.now()}.` }")}; // <- fault`,
      ]),
    ),
  );
});
