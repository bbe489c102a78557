import { describe } from "vitest";
import { testInvalidCases, testValidCases } from "../support/cases.ts";

const TIMED_PROMPT = "`It is ${Date.now()}. ${RULES}`";

describe("the AI SDK", () => {
  testInvalidCases("no-volatile-prefix", {
    "the system prompt that prepareStep returns": `
      export const reply = (messages) => generateText({
        model: claude,
        prepareStep: () => ({ system: ${TIMED_PROMPT} }), // <- fault
        messages,
      });`,
    "the active tools that prepareStep returns": `
      export const reply = (messages) => generateText({
        model: claude,
        tools: TOOL_SET,
        prepareStep: ({ stepNumber }) => ({ activeTools: stepNumber > 1 ? ["book_viewing"] : ["find_flat"] }), // <- no-changing-tool-set
        messages,
      });`,
  });
});

describe("LangChain", () => {
  testInvalidCases("no-volatile-prefix", {
    "the result of a prompt middleware": `
      import { dynamicSystemPromptMiddleware } from "langchain";
      export const middleware = dynamicSystemPromptMiddleware(() => ${TIMED_PROMPT}); // <- fault
    `,
    "text that a middleware appends": `
      import { createMiddleware } from "langchain";
      export const middleware = createMiddleware({
        name: "time",
        wrapModelCall: (request, handler) => handler({ ...request, systemMessage: request.systemMessage.concat(${TIMED_PROMPT}) }), // <- fault
      });`,
  });
});

describe("Mastra", () => {
  testInvalidCases("no-volatile-prefix", {
    "a system message that a processor adds": `
      export class TimeProcessor {
        processInput({ messageList }) {
          return messageList.addSystem(${TIMED_PROMPT}); // <- fault
        }
      }`,
    "the active tools that processInputStep returns": `
      export class StageProcessor {
        processInputStep({ stepNumber }) {
          return { activeTools: stepNumber > 1 ? ["book_viewing"] : ["find_flat"] }; // <- no-changing-tool-set
        }
      }`,
  });
});

describe("MCP clients", () => {
  testInvalidCases("no-unstable-tool-order", {
    "of LangChain": `
      import { loadMcpTools } from "@langchain/mcp-adapters";
      import { createAgent } from "langchain";
      export const create = async () => createAgent({ model: "gpt-5", tools: await loadMcpTools("flats", mcp) }); // <- fault
    `,
    "of the OpenAI Agents SDK": `
      import { Agent, getAllMcpTools } from "@openai/agents";
      export const create = async (servers) => new Agent({ name: "Lettings", tools: await getAllMcpTools(servers) }); // <- fault
    `,
    "of Mastra": `
      import { Agent } from "@mastra/core/agent";
      import { MCPClient } from "@mastra/mcp";
      const client = new MCPClient({ servers: {} });
      export const create = async () => new Agent({ name: "Lettings", model: claude, tools: await client.getTools() }); // <- fault
    `,
  });
});

describe("OpenCode", () => {
  testInvalidCases("no-volatile-prefix", {
    "text that a plugin pushes onto the system prompt": `
      export const plugin = async () => ({
        "experimental.chat.system.transform": async (input, output) => {
          output.system.push(${TIMED_PROMPT}); // <- fault
          // repaired: output.system.push(RULES);
        },
      });`,
  });
});

describe("pi", () => {
  testInvalidCases("no-volatile-prefix", {
    "the prompt that before_agent_start returns": `
      export default (pi) => pi.on("before_agent_start", (event) => ({ systemPrompt: event.systemPrompt + ${TIMED_PROMPT} })); // <- fault
    `,
    "tools that are replaced during a conversation": `
      export default (pi) => pi.on("tool_result", () => pi.setActiveTools(["find_flat"])); // <- no-changing-tool-set
    `,
  });

  testValidCases({
    "tools that are set as a session starts": `
      export default (pi) => {
        pi.registerTool({ name: "find_flat", description: "Find a flat.", parameters: z.object({}), execute: () => "found" });
        pi.on("session_start", () => pi.setActiveTools(["find_flat"]));
      };`,
  });
});

describe("VS Code", () => {
  testInvalidCases("no-changing-system-prompt", {
    "the active editor in a system prompt": `
      import * as vscode from "vscode";
      export const reply = (messages) => anthropic.messages.create({
        system: \`\${RULES} Open: \${vscode.window.activeTextEditor?.document.fileName}\`, // <- fault
        // repaired: system: \`\${RULES} Language: \${vscode.env.language}\`,
        messages,
      });`,
  });
});
