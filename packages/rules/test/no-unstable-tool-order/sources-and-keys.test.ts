import { describe } from "vitest";
import { testInvalidCases, testValidCases } from "../support/cases.ts";

describe("further sources", () => {
  testInvalidCases("no-unstable-tool-order", {
    "a glob's order": `
      import fg from "fast-glob";
      export async function loadTools() {
        const files = await fg("tools/*.json"); // <- fault
        // repaired: const files = (await fg("tools/*.json")).sort();
        return files.map((file) => ({ name: file, description: "A script.", input_schema: { type: "object" } }));
      }`,
    "mongoose rows": {
      "agent.ts": `
        import { Skill } from "./models.js";
        export async function getTools() {
          const rows = await Skill.find({ enabled: true }); // <- fault
          // repaired: const rows = await Skill.find({ enabled: true }).sort({ name: 1 });
          return rows.map((row) => ({ name: row.name, description: row.help, input_schema: row.args }));
        }`,
      "models.ts": `
        import mongoose from "mongoose";
        export const Skill = mongoose.model("Skill", new mongoose.Schema({}));`,
    },
    "MCP resources in a description": `
      export async function reader() {
        const { resources } = await mcp.listResources(); // <- fault
        return tool({ description: \`Read one of: \${resources.map((each) => each.uri).join(", ")}\`, inputSchema: z.object({}) });
      }`,
    "a stream of listings merged as they come": `
      export class Hub {
        private tools = [];
        async start(servers) { servers.forEach(async (server) => { this.tools = this.tools.concat(await server.describe()); }); } // <- fault
        reply(messages) { return anthropic.messages.create({ tools: this.tools, messages }); }
      }`,
    "a tool moved to the front on use": `
      const tools = [...TOOLS];
      export function touch(name: string) {
        const [used] = tools.splice(tools.findIndex((each) => each.name === name), 1);
        tools.unshift(used); // <- fault
      }
      export const reply = (messages) => anthropic.messages.create({ tools, messages });`,
    "a listing sorted by a generic helper on a key that ties": `
      const sortOn = (items, key) => [...items].sort((a, b) => (a[key] < b[key] ? -1 : 1)); // <- fault
      export const reply = async (messages) => anthropic.messages.create({ tools: sortOn((await mcp.listTools()).tools, "category"), messages });`,
  });
});

describe("orders that are sanitized", () => {
  testValidCases({
    "a listing sorted by a key function": `
      const keyOf = (each) => each.name.toLowerCase();
      export const reply = async (messages) => anthropic.messages.create({ messages, tools: (await mcp.listTools()).tools.sort((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1)) });`,
    "a listing sorted by its JSON": `
      export const reply = async (messages) => anthropic.messages.create({ messages, tools: (await mcp.listTools()).tools.sort((a, b) => (JSON.stringify(a) < JSON.stringify(b) ? -1 : 1)) });`,
    "a listing sorted by ramda": `
      import * as R from "ramda";
      export const reply = async (messages) => anthropic.messages.create({ tools: R.sortBy(R.prop("name"), (await mcp.listTools()).tools), messages });`,
    "a listing sorted by a helper that sorts in place": `
      function order(tools) { tools.sort(byName); }
      export async function reply(messages) { const { tools } = await mcp.listTools(); order(tools); return anthropic.messages.create({ tools, messages }); }`,
    "a listing sorted by a generic helper with a key": `
      const sortOn = (items, key) => [...items].sort((a, b) => (a[key] < b[key] ? -1 : a[key] > b[key] ? 1 : 0));
      export const reply = async (messages) => anthropic.messages.create({ tools: sortOn((await mcp.listTools()).tools, "name"), messages });`,
    "a listing sorted by a generic helper with a selector": `
      const sortOn = (items, pick) => [...items].sort((a, b) => (pick(a) < pick(b) ? -1 : 1));
      export const reply = async (messages) => anthropic.messages.create({ tools: sortOn((await mcp.listTools()).tools, (each) => each.name), messages });`,
    "a listing sorted by a comparator factory": `
      const by = (pick) => (a, b) => (pick(a) < pick(b) ? -1 : 1);
      export const reply = async (messages) => anthropic.messages.create({ tools: (await mcp.listTools()).tools.sort(by((each) => each.name)), messages });`,
    "one tool filtered from a listing": `
      export async function reply(messages) {
        const tools = (await mcp.listTools()).tools.filter((each) => each.name === "search");
        return anthropic.messages.create({ tools, messages });
      }`,
    "a listing picked by lodash": `
      import { pick } from "lodash-es";
      import { createMCPClient } from "@ai-sdk/mcp";
      export const reply = async (prompt) => generateText({ model: claude, prompt, tools: pick(await (await createMCPClient({})).tools(), ["read", "write"]) });`,
    "a listing given to a React setter": {
      "panel.tsx": `
        // no sink
        export function Panel() {
          const [tools, setTools] = useState([]);
          async function loadTools() { return (await mcp.listTools()).tools; }
          const refresh = async () => setTools(await loadTools());
          return <p onClick={refresh}>{tools.length}</p>;
        }`,
    },
  });
});

describe("two ways to one listing", () => {
  testInvalidCases("no-unstable-tool-order", {
    "are one finding": `
      export async function fetchTools(probing: boolean): Promise<import("@modelcontextprotocol/sdk/types.js").Tool[]> {
        const page = await (probing
          ? mcp.request({ method: "tools/list" }) // <- fault
          : mcp.listTools());
        return page.tools;
      }
      export const go = async (messages: any[]) => { return anthropic.messages.create({ tools: await fetchTools(Boolean(process.env.P)), messages }); };`,
  });
});

describe("the tools that an MCP client is asked for by name", () => {
  const asking = (names: string[], mark = ""): string => `
    import { createMCPClient } from "@ai-sdk/mcp";
    export async function reply(prompt: string) {
      const client = await createMCPClient({});
      const tools = await client.tools({ schemas: { ${names.map((name) => `${name}: { inputSchema: z.object({}) }`).join()} } });${mark}
      return generateText({ model: claude, prompt, tools });
    }`;

  testValidCases({ "have no order if they are one": asking(["find"]) });
  testInvalidCases("no-unstable-tool-order", {
    "come in the server's order": asking(["find", "book"], " // <- fault"),
  });
});

describe("a query that ends in a placeholder", () => {
  const reading = (end: string, mark = ""): string => `
    export async function reply(messages, rest) {
      const { rows } = await pool.query(\`SELECT * FROM tools ${end}\`);${mark}
      return anthropic.messages.create({ tools: rows, messages });
    }`;

  testInvalidCases("no-unstable-tool-order", {
    "has no order after a value": reading("WHERE team = ${rest}", " // <- fault"),
  });
  testValidCases({ "may have one in a fragment": reading("WHERE enabled ${rest}") });
});

describe("a query for one row", () => {
  const listing = (rows: string, mark = ""): [string, string] => [
    rows,
    `export async function search(db) {
      const rows = await ${rows};${mark}
      return tool({ description: \`Search \${rows.map((row) => row.n).join()}.\`, inputSchema: z.object({}) });
    }`,
  ];
  const many = (rows: string): [string, string] => listing(rows, " // <- fault");

  testValidCases(
    Object.fromEntries([listing("prisma.city.findMany({ take: 1 })"), listing("db.select().from(cities).limit(1)")]),
  );
  testInvalidCases(
    "no-unstable-tool-order",
    Object.fromEntries([
      many("prisma.city.findMany({ take: 10 })"),
      many("db.select().from(cities).limit(10)"),
      many('db.query("SELECT count(*) AS n FROM flats GROUP BY city")'),
    ]),
  );
});

describe("tasks that run sequentially", () => {
  const ADD = "async (server) => { tools.push(await server.load()); }";
  const loading = (start: string, mark = ""): [string, string] => [
    start,
    `export async function reply(servers, messages) {
      const tools = [];
      ${start};${mark}
      return anthropic.messages.create({ tools, messages });
    }`,
  ];
  const limitedTo = (count: number): string[] => [
    `await pMap(servers, ${ADD}, { concurrency: ${count} })`,
    `await mapLimit(servers, ${count}, ${ADD})`,
    `const limit = pLimit(${count}); await Promise.all(servers.map((each) => limit(${ADD}, each)))`,
  ];

  testValidCases(
    Object.fromEntries([...limitedTo(1), `await Bluebird.each(servers, ${ADD})`].map((code) => loading(code))),
  );
  testInvalidCases(
    "no-unstable-tool-order",
    Object.fromEntries(limitedTo(4).map((code) => loading(code, " // <- fault"))),
  );
});
