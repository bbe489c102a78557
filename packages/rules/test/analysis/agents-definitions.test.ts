import { describe } from "vitest";
import { testInvalidCases, testValidCases } from "../support/cases.ts";

describe("conditions in whole agents", () => {
  testInvalidCases("no-conditional-schema", {
    "a class that builds its description from its settings": `
      import { BaseTool } from "@acme/agent-kit";
      function describe(background: boolean) {
        const base = "Run a command.";
        return background ? \`\${base} It may run in the background.\` : base; // <- prefer-static-schema
      }
      export class ShellTool extends BaseTool {
        constructor(session) {
          super("shell", "Shell", describe(session.interactive), { type: "object", properties: {} });
          // repaired: super("shell", "Shell", describe(true), { type: "object", properties: {} });
        }
      }`,
    "an enum that is filtered by role": `
      const ACTIONS = ["read", "write", "delete"];
      export const files = (user) => tool({
        description: "Work with files.",
        inputSchema: z.object({ action: z.enum(ACTIONS.filter((action) => user.isAdmin || action === "read")) }), // <- no-volatile-definition
      });`,
    "a description that is looked up by the user's language": `
      const TEXT = { en: "Search.", de: "Suchen." };
      export const search = (user) => tool({ description: TEXT[user.language], inputSchema: z.object({}) }); // <- no-changing-tool-set
    `,
    "an optional hint": `
      export const search = (hint?: string) => tool({ description: hint ? \`Search. \${hint}\` : "Search.", inputSchema: z.object({}) }); // <- fault
    `,
    "a shape that an MCP server extends for each connection": `
      export function register(server, connection) {
        const shape = { query: z.string() };
        if (connection.scopes.includes("archive")) shape.archive = z.boolean(); // <- fault
        server.registerTool("search", { description: "Search.", inputSchema: shape }, async () => ({}));
      }`,
    "whole literals on the two sides of an if": `
      export function search(provider: string) {
        if (provider === "exa") { // <- fault
          return tool({ description: "Search with neural ranking.", inputSchema: z.object({ query: z.string() }) });
        }
        return tool({ description: "Search.", inputSchema: z.object({ query: z.string(), page: z.number() }) });
      }`,
    "a rest pattern under a condition": `
      const PROPERTIES = { order: { type: "string" }, fee: { type: "number" } };
      export function refund(user) {
        const { fee: _fee, ...basic } = PROPERTIES;
        return { name: "refund", description: "Refund.", input_schema: { type: "object", properties: user.isAdmin ? PROPERTIES : basic } }; // <- fault
      }`,
    "a sentence that is cut out for some": `
      const HELP = "Run a command. Use sudo if need be.";
      export function shell(session) {
        let description = HELP;
        if (session.sandboxed) description = description.replace(" Use sudo if need be.", ""); // <- fault
        return tool({ description, inputSchema: z.object({}) });
      }`,
    "a description that mentions the other tools that are on": `
      export function read(enabled: Set<string>) {
        const tip = enabled.has("grep") ? " Prefer grep for searches." : ""; // <- fault
        return { name: "read", description: "Read a file." + tip, input_schema: { type: "object" } };
      }`,
  });
});

describe("rankings in whole agents", () => {
  testInvalidCases("no-sorted-tools", {
    "the last tool that was used, moved to the front": `
      let lastUsed = "";
      export const note = (name: string) => { lastUsed = name; };
      export const getTools = () => TOOLS.toSorted((a, b) => Number(b.name === lastUsed) - Number(a.name === lastUsed)); // <- fault
    `,
    "the best few by score": `
      import { score } from "@acme/search";
      export function reply(question: string, messages) {
        const best = TOOLS.map((each) => [score(question, each), each] as const).sort((a, b) => b[0] - a[0]); // <- fault
        return anthropic.messages.create({ tools: best.slice(0, 2).map(([, each]) => each), messages });
      }`,
    "a registry of own tools that sorts for the model and for the screen": `
      class Registry {
        private readonly tools = new Map();
        register(each) { this.tools.set(each.name, each); }
        forScreen() { return [...this.tools.values()].sort(byName).map((each) => each.name); }
        forModel() { return [...this.tools.values()].sort(byName); } // <- fault
        // repaired: forModel() { return [...this.tools.values()]; }
      }
      const registry = new Registry();
      for (const each of TOOLS) registry.register(each);
      console.log(registry.forScreen());
      export const reply = (messages) => anthropic.messages.create({ tools: registry.forModel(), messages });`,
    "a help command that sorts the shared list in place": `
      export const help = () => TOOLS.sort(byName).map((each) => each.name).join("\\n"); // <- fault
      // repaired: export const help = () => TOOLS.toSorted(byName).map((each) => each.name).join("\\n");
      export const reply = (messages) => anthropic.messages.create({ tools: TOOLS, messages });`,
    "a helper that sorts the keys of any record": `
      const sortKeys = (record) => Object.fromEntries(Object.keys(record).sort().map((key) => [key, record[key]])); // <- fault
      export const reply = (prompt) => generateText({ model: claude, tools: sortKeys(TOOL_SET), prompt });`,
    "toolOrder that is sorted": `
      export const reply = (prompt) => generateText({ model: claude, tools: TOOL_SET, toolOrder: Object.keys(TOOL_SET).sort(), prompt }); // <- append-only-tool-order
    `,
    "a helper that shuffles a copy": `
      function shuffled(items) {
        return items.map((item) => ({ item, key: Math.random() })).sort((a, b) => a.key - b.key).map(({ item }) => item); // <- fault
      }
      export const reply = (messages) => anthropic.messages.create({ tools: shuffled(TOOLS), messages });`,
    "a marker on a constant that a sort then moves": `
      const OWN = [FIND, { ...BOOK, cache_control: { type: "ephemeral" } }];
      const TOOL_ORDER = ["book_viewing", "find_flat"];
      export const getTools = () => OWN.toSorted((a, b) => TOOL_ORDER.indexOf(a.name) - TOOL_ORDER.indexOf(b.name)); // <- fault
    `,
  });
});

describe("writes in whole agents", () => {
  testInvalidCases("no-tool-mutation", {
    "a helper in another file that fills required": {
      "strict.ts": `
        export function makeStrict(schema) {
          schema.required = Object.keys(schema.properties); // <- fault
          return schema;
        }`,
      "agent.ts": `
        import { makeStrict } from "./strict.js";
        export function reply(messages) {
          const tools = TOOLS.map((each) => ({ type: "function", function: { name: each.name, parameters: makeStrict(each.input_schema) } }));
          // repaired: const tools = TOOLS.map((each) => ({ type: "function", function: { name: each.name, parameters: makeStrict({ ...each.input_schema }) } }));
          return openai.chat.completions.create({ tools, messages });
        }`,
    },
    "a memoised list that each request adds to": `
      let cached;
      const baseTools = () => (cached ??= [FIND, BOOK]);
      export function reply(messages) {
        const tools = baseTools();
        // repaired: const tools = [...baseTools()];
        tools.push(OFFER); // <- fault
        return anthropic.messages.create({ tools, messages });
      }`,
    "a registry that hands out its own array": `
      class Registry {
        private readonly tools = [FIND, BOOK];
        list() { return this.tools; }
        // repaired: list() { return [...this.tools]; }
      }
      const registry = new Registry();
      export function reply(messages) {
        const tools = registry.list();
        tools.unshift(OFFER); // <- fault
        return anthropic.messages.create({ tools, messages });
      }`,
    "a name that gains a prefix on each request": `
      export function reply(messages) {
        const tools = TOOLS.map((each) => {
          each.name = \`app_\${each.name}\`; // <- fault
          return each;
        });
        return anthropic.messages.create({ tools, messages });
      }`,
    "an enum that is sorted in place": `
      const SEARCH = { name: "search", input_schema: { type: "object", properties: { city: { enum: ["York", "Leeds"] } } } };
      export const cities = () => SEARCH.input_schema.properties.city.enum.sort(); // <- fault
      export const reply = (messages) => anthropic.messages.create({ tools: [SEARCH], messages });`,
  });
});

describe("markers in whole agents", () => {
  testInvalidCases("valid-cache-breakpoint", {
    "a marker on each tier, beside those of the prompt": `
      const mark = (items) => [...items.slice(0, -1), { ...items.at(-1), cache_control: { type: "ephemeral" } }];
      const block = (text: string) => ({ type: "text", text, cache_control: { type: "ephemeral" } });
      export const reply = (messages) => anthropic.messages.create({ tools: [...mark([FIND]), ...mark([BOOK, OFFER])], system: [block("A"), block("B"), block("C")], messages }); // <- fault
    `,
    "a marker on each block of a long prompt": `
      const SECTIONS = ["Role.", "Tone.", "Prices.", "Viewings.", "Repairs."];
      export const reply = (messages) => anthropic.messages.create({
        tools: TOOLS,
        system: SECTIONS.map((text) => ({ type: "text", text, cache_control: { type: "ephemeral" } })), // <- fault
        messages,
      });`,
    "a request that is put together in steps": `
      const cache_control = { type: "ephemeral" };
      const buildSystem = () => ["A", "B", "C"].map((text) => ({ type: "text", text, cache_control }));
      export function reply(text: string) {
        const tools = [FIND, { ...BOOK, cache_control }];
        const messages = [{ role: "user", content: [{ type: "text", text, cache_control }] }]; // <- fault
        return anthropic.messages.create({ tools, system: buildSystem(), messages });
      }`,
    "a factory that marks whatever it makes": `
      const define = (name: string) => ({ name, description: name, input_schema: { type: "object" }, cache_control: { type: "ephemeral" } }); // <- fault
      export const reply = (messages) => anthropic.messages.create({ tools: [define("a"), define("b"), define("c")], messages });`,
    "LangChain's extras": `
      import { tool } from "@langchain/core/tools";
      export const sign = tool(async () => "", {
        name: "sign",
        schema: z.object({}),
        extras: { defer_loading: true, cache_control: { type: "ephemeral" } }, // <- fault
      });`,
  });
});

describe("names of copies", () => {
  testInvalidCases("no-volatile-definition", {
    "a module counter in a generated name": `
      let nextId = 0;
      const wrap = (definition) => ({ ...definition, name: \`\${definition.name}_\${nextId++}\` }); // <- fault
      // repaired: const wrap = (definition, index: number) => ({ ...definition, name: \`\${definition.name}_\${index}\` });
      export const reply = (messages) => anthropic.messages.create({ tools: TOOLS.map(wrap), messages });`,
  });

  testValidCases({
    "a copy under a fixed prefix": `
      const wrap = (definition) => ({ ...definition, name: \`lettings_\${definition.name}\` });
      export const reply = (messages) => anthropic.messages.create({ tools: TOOLS.map(wrap), messages });`,
  });
});
