import { describe } from "vitest";
import { testValidCases } from "../support/cases.ts";

describe("code that is about other tools", () => {
  testValidCases({
    "an editor's toolbar": `
      // no sink
      interface Tool { name: string; description: string; icon: string; order: number }
      export function getTools(all: Tool[], user): Tool[] {
        return all.filter((each) => user.isPro || each.order < 3).sort((a, b) => a.name.localeCompare(b.name));
      }`,
    "a hire shop's rows": `
      // no sink
      export async function listTools(query) {
        const tools = await prisma.tool.findMany({ where: { available: true } });
        return tools.filter((each) => each.name.includes(query.text)).sort((a, b) => b.rating - a.rating);
      }`,
    "a build's toolchain": `
      // no sink
      export function detectTools(project) {
        const tools = [{ name: "tsc", description: "Compiler", args: ["--noEmit"] }];
        if (project.hasTests) tools.push({ name: "vitest", description: \`Tests in \${process.cwd()}\`, args: ["run"] });
        return tools.sort(byName);
      }`,
    "chat commands": `
      // no sink
      export const commands = (guild) => [{
        name: "roll",
        description: guild.isAdult ? "Roll for money." : "Roll dice.",
        parameters: [{ name: "sides", type: "integer" }],
        execute: async () => Math.random(),
      }];`,
    "a workflow step with an input schema": `
      // no sink
      import { createStep } from "@mastra/core/workflows";
      export const step = createStep({
        id: "stamp",
        description: "Stamp the order.",
        inputSchema: z.object({ at: z.number().default(() => Date.now()) }),
        outputSchema: z.object({}),
        execute: async () => ({}),
      });`,
    "a structured output": `
      // no sink
      import { generateObject } from "ai";
      export const extract = (user, prompt) => generateObject({
        model: claude,
        schemaDescription: \`For \${user.name}\`,
        schema: z.object({ title: z.string(), ...(user.isPro && { tags: z.array(z.string()) }) }),
        prompt,
      });`,
    "a Fastify route": `
      // no sink
      export const route = (app, beta: boolean) => app.route({
        method: "GET",
        url: "/tools",
        description: beta ? "List all tools." : "List tools.",
        schema: { querystring: { type: "object", properties: {} } },
        handler: async () => [],
      });`,
  });
});

describe("other uses of real tools", () => {
  testValidCases({
    "a page of documentation": `
      import { writeFileSync } from "node:fs";
      function getToolsForDocs() {
        return TOOLS.toSorted((a, b) => a.name.localeCompare(b.name));
      }
      writeFileSync("tools.md", getToolsForDocs().map((each) => \`## \${each.name}\\n\${each.description}\`).join("\\n"));`,
    "a picker in a terminal": `
      // no sink
      export function pickerItems(query: string) {
        return TOOLS.filter((each) => each.name.includes(query)).sort(byName).map((each) => ({ name: each.name, description: each.description }));
      }`,
    "a React hook for a settings page": {
      "use-tools.ts": `
        // no sink
        import { useMemo } from "react";
        export const useTools = (query: string) => useMemo(() => TOOLS.filter((each) => each.name.includes(query)).sort(byName), [query]);`,
      "page.tsx": `
        import { useTools } from "./use-tools.js";
        export const Page = ({ query }) => <ul>{useTools(query).map((each) => <li>{each.name}</li>)}</ul>;`,
    },
    "a search tool that returns matching definitions": `
      const findTools = (query: string) => TOOLS.filter((each) => each.description.includes(query)).sort(byName);
      export const search = tool({ description: "Find a tool.", inputSchema: z.object({ query: z.string() }), execute: async ({ query }) => findTools(query) });`,
    "a check that two sets are the same": `
      // no sink
      export const sameTools = (other) => JSON.stringify(TOOLS.toSorted(byName)) === JSON.stringify(other.toSorted(byName));`,
    "a trace of a request": `
      export function reply(tracer, messages) {
        tracer.record({ model: "claude-opus-5", messages, tools: TOOLS.map((each) => each.name).sort(), at: Date.now() });
        return anthropic.messages.create({ model: "claude-opus-5", tools: TOOLS, messages });
      }`,
    "a tool call that is put together from a stream": `
      // no sink
      export function collect(chunks) {
        const calls = [];
        for (const { index, function: part } of chunks) {
          calls[index] ??= { id: crypto.randomUUID(), type: "function", function: { name: part.name ? part.name : \`call_\${index}\`, arguments: "" } };
          calls[index].function.arguments += part.arguments;
        }
        return calls;
      }`,
    "a forced tool_choice": `
      export const reply = (chat) => openai.chat.completions.create({
        tools: TOOLS,
        tool_choice: { type: "function", function: { name: chat.viewed ? "make_offer" : "find_flat" } },
        messages: chat.messages,
      });`,
    "a tool_addition block": `
      export function reply(chat) {
        const added = [OFFER].filter((each) => chat.unlocked.includes(each.name)).map((each) => ({ type: "tool_addition", tool: { type: "tool_reference", name: each.name } }));
        return anthropic.beta.messages.create({ tools: [FIND, { ...OFFER, defer_loading: true }], messages: [...chat.messages, { role: "system", content: added }] });
      }`,
    "an additional_tools item": `
      export const reply = (chat) => openai.responses.create({
        tools: [FIND],
        input: [...chat.input, { type: "additional_tools", role: "developer", tools: TOOLS.filter((each) => chat.unlocked.includes(each.name)) }],
      });`,
    "a gateway that passes a request on": `
      export async function POST(request: Request) {
        const body = await request.json();
        const tools = body.tools?.filter((each) => each.type === "function").map(({ function: spec }) => ({
          name: spec.name,
          description: spec.description || \`Call \${spec.name}.\`,
          input_schema: spec.parameters ?? { type: "object" },
        }));
        if (tools?.length) tools[tools.length - 1].cache_control = { type: "ephemeral" };
        return anthropic.messages.create({ model: body.model, messages: body.messages, ...(tools?.length && { tools }) });
      }`,
    "a provider that is chosen for the deployment": `
      export function reply(messages) {
        if (process.env.PROVIDER === "local") return openai.chat.completions.create({ model: "llama", messages });
        return anthropic.messages.create({ model: "claude-opus-5", tools: TOOLS, messages });
      }`,
    "a model that cannot use tools": `
      const CAPABILITIES = { large: { tools: true }, tiny: { tools: false } };
      export const reply = (model: string, messages) => openai.chat.completions.create({ model, messages, tools: CAPABILITIES[model].tools ? TOOLS : undefined });`,
    "settings that are read once and passed down": {
      "settings.ts": `
        export const loadSettings = () => ({ offers: process.env.OFFERS === "1", city: process.env.CITY ?? "Leeds", startedAt: Date.now() });`,
      "app.ts": `
        import express from "express";
        import { loadSettings } from "./settings.js";
        function createApp(settings) {
          const search = { name: "search", description: \`Search \${settings.city}.\`, input_schema: { type: "object" } };
          return express().post("/", (request) => anthropic.messages.create({ tools: settings.offers ? [search, OFFER] : [search], messages: request.body }));
        }
        createApp(loadSettings()).listen(80);`,
    },
    "a service whose configuration is injected": `
      import { Injectable } from "@nestjs/common";
      import { ConfigService } from "@nestjs/config";
      @Injectable()
      export class Chat {
        constructor(private readonly config: ConfigService) {}
        reply(messages) {
          return anthropic.messages.create({ tools: this.config.get("OFFERS") ? TOOLS : [FIND], messages });
        }
      }`,
    "a worker's bindings": `
      export default {
        async fetch(request: Request, env) {
          const search = { name: "search", description: \`Search \${env.CITY}.\`, input_schema: { type: "object" } };
          return anthropic.messages.create({ tools: env.OFFERS ? [search, OFFER] : [search], messages: await request.json() });
        },
      };`,
    "Vite's and Deno's environments": `
      export const getTools = () => [FIND, ...(import.meta.env.VITE_OFFERS ? [OFFER] : []), ...(Deno.env.get("BOOKING") ? [BOOK] : [])];`,
    "agents that a constant table describes": `
      import { Agent } from "@openai/agents";
      const ROLES = { guest: ["find_flat"], agent: ["find_flat", "make_offer"] };
      export const agents = Object.entries(ROLES).map(([name, allowed]) => new Agent({ name, tools: TOOLS.filter((each) => allowed.includes(each.name)) }));`,
    "a fallback that is tried after an error": `
      export async function reply(messages) {
        try {
          return await anthropic.messages.create({ model: "claude-opus-5", tools: TOOLS, messages });
        } catch {
          return openai.chat.completions.create({ model: "gpt-5", messages });
        }
      }`,
  });
});
