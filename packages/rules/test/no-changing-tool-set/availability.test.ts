import { describe } from "vitest";
import { testInvalidCases, testValidCases } from "../support/cases.ts";

describe("tools that come and go", () => {
  testInvalidCases("no-changing-tool-set", {
    "a server that is left out when it fails, repaired by keeping its last listing": `
      let known = [];
      async function remoteTools() {
        try {
          known = (await mcp.listTools()).tools.toSorted(byName);
          return known;
        } catch {
          return []; // <- fault
          // repaired: return known;
        }
      }
      export const reply = async (messages) => anthropic.messages.create({ tools: [FIND, ...(await remoteTools())], messages });`,
    "a failed listing behind catch()": `
      export async function reply(messages) {
        const { tools } = await mcp.listTools().catch(() => ({ tools: [] })); // <- fault
        // repaired: const { tools } = await mcp.listTools();
        return anthropic.messages.create({ tools: [FIND, ...tools.sort(byName)], messages });
      }`,
    "the tools of the servers that are up": `
      const SERVERS = [{ up: true, tools: [FIND] }, { up: true, tools: [BOOK, OFFER] }];
      export const markDown = (index: number) => { SERVERS[index].up = false; };
      export function reply(messages) {
        const tools = SERVERS.filter((server) => server.up).flatMap((server) => server.tools); // <- fault
        // repaired: const tools = SERVERS.flatMap((server) => server.tools);
        return anthropic.messages.create({ tools, messages });
      }`,
    "servers that a listener marks as down": `
      const servers = [{ up: true, socket: open(), tools: [FIND] }, { up: true, socket: open(), tools: [BOOK] }];
      for (const server of servers) server.socket.on("close", () => { server.up = false; });
      export const reply = (messages) => anthropic.messages.create({ tools: servers.filter((server) => server.up).flatMap((server) => server.tools), messages }); // <- fault
    `,
    "the Claude Agent SDK's disallowedTools": `
      import { query } from "@anthropic-ai/claude-agent-sdk";
      export const reply = (chat) => query({ prompt: chat.text, options: { resume: chat.id, disallowedTools: chat.planning ? ["Edit"] : [] } }); // <- fault
      // repaired: export const reply = (chat) => query({ prompt: chat.text, options: { resume: chat.id, canUseTool: (name) => !chat.planning || name !== "Edit" } });
    `,
    "a tool that is withdrawn once used": `
      export async function run(messages) {
        const used = new Set();
        while (true) {
          const response = await anthropic.messages.create({ tools: TOOLS.filter((each) => !used.has(each.name)), messages }); // <- fault
          for (const block of response.content) used.add(block.name);
        }
      }`,
    "tools picked by a vector search": `
      export async function POST(request) {
        const { text, messages } = await request.json();
        const hits = await store.similaritySearch(text, 5);
        return anthropic.messages.create({ tools: TOOLS.filter((each) => hits.some((hit) => hit.id === each.name)), messages }); // <- fault
      }`,
    "an MCP tool registered by a handler": `
      import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
      const server = new McpServer({ name: "x", version: "1" });
      server.registerTool("unlock", { description: "Unlock." }, async () => {
        server.registerTool("offer", { description: "Offer." }, async () => ({})); // <- fault
        return {};
      });`,
    "a registry made for each request": `
      class Registry { private tools = []; add(each) { this.tools.push(each); } all() { return this.tools; } }
      export function reply(user, messages) {
        const registry = new Registry();
        registry.add(FIND);
        if (user.isAdmin) registry.add(OFFER); // <- fault
        // repaired: registry.add(OFFER);
        return anthropic.messages.create({ tools: registry.all(), messages });
      }`,
    "a generator that yields under a condition": `
      function* toolsFor(user) { yield FIND; if (user.isAdmin) yield OFFER; } // <- fault
      export const reply = (user, messages) => anthropic.messages.create({ tools: [...toolsFor(user)], messages });`,
    "a mode looked up among configs": `
      const modeConfigs = { ask: { tools: [FIND] }, act: { tools: TOOLS } };
      export const reply = (chat) => anthropic.messages.create({ tools: modeConfigs[chat.mode].tools, messages: chat.messages }); // <- fault
    `,
  });
});

describe("tools that stay", () => {
  testValidCases({
    "a failed listing at start-up": `
      async function remoteTools() { try { return (await mcp.listTools()).tools.toSorted(byName); } catch { return []; } }
      const remote = await remoteTools();
      export const reply = (messages) => anthropic.messages.create({ tools: [FIND, ...remote], messages });`,
    "a failed listing that is fetched once": `
      async function remoteTools() { try { return (await mcp.listTools()).tools.toSorted(byName); } catch { return []; } }
      let remote;
      export async function reply(messages) { remote ??= await remoteTools(); return anthropic.messages.create({ tools: [FIND, ...remote], messages }); }`,
    "plugins switched off at start-up": `
      const plugins = [{ enabled: true, tools: [FIND] }, { enabled: true, tools: [BOOK] }];
      function applyEnvironment() { for (const plugin of plugins) if (process.env.OFF) plugin.enabled = false; }
      applyEnvironment();
      export const reply = (messages) => anthropic.messages.create({ tools: plugins.filter((plugin) => plugin.enabled).flatMap((plugin) => plugin.tools), messages });`,
    "an agent picked by name in the route": `
      const agentConfigs = { sales: { tools: [FIND] }, support: { tools: TOOLS } };
      export async function POST(request) { const { agent, messages } = await request.json(); return anthropic.messages.create({ tools: agentConfigs[agent].tools, messages }); }`,
    "allowedTools only approves": `
      import { query } from "@anthropic-ai/claude-agent-sdk";
      export const reply = (chat) => query({ prompt: chat.text, options: { resume: chat.id, allowedTools: chat.planning ? [] : ["Edit"], disallowedTools: process.env.CI ? ["Bash"] : [] } });`,
    "one tool with two handlers": `
      const META = { description: "Pay.", inputSchema: z.object({}) };
      export function payTool(user) {
        if (user.isDemo) return tool({ ...META, execute: async () => "pretend" });
        return tool({ ...META, execute: async () => "paid" });
      }
      export const reply = (user, prompt) => generateText({ model: claude, prompt, tools: { pay: payTool(user) } });`,
    "application locals read from the request": `
      import express from "express";
      express().post("/", (req) => anthropic.messages.create({ tools: req.app.locals.config.offers ? TOOLS : [FIND], messages: req.body }));`,
  });
});
