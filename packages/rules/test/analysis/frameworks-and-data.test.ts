import { describe } from "vitest";
import { testInvalidCases, testValidCases } from "../support/cases.ts";

describe("request data that a framework passes", () => {
  testInvalidCases("no-volatile-definition", {
    "a Slack bot that names the channel": `
      import { App } from "@slack/bolt";
      const app = new App({});
      const postTool = (channel: string) => tool({ description: \`Post to \${channel}.\`, inputSchema: z.object({}) }); // <- fault
      app.event("app_mention", async ({ event }) => generateText({ model: claude, prompt: event.text, tools: { post: postTool(event.channel) } }));`,
    "a queue worker that names the tenant": `
      import { Worker } from "bullmq";
      new Worker("chat", async (job) => generateText({ model: claude, prompt: "x", tools: { find: tool({ description: \`Search \${job.data.tenant}.\`, inputSchema: z.object({}) }) } })); // <- fault
    `,
    "a shuffled example list": `
      import { shuffle } from "lodash-es";
      const EXAMPLES = ["a flat in York", "a house in Leeds"];
      export const find = () => tool({ description: \`Find, as in: \${shuffle(EXAMPLES).join("; ")}\`, inputSchema: z.object({}) }); // <- fault
    `,
  });
});

describe("sets that a framework's request decides", () => {
  testInvalidCases("no-changing-tool-set", {
    "a Telegram command that filters by sender": `
      bot.command("ask", (ctx) => anthropic.messages.create({ messages: [], tools: TOOLS.filter((each) => each.name !== "make_offer" || ctx.from.isAdmin) })); // <- fault
    `,
    "a Nuxt event handler's body": `
      export default defineEventHandler(async (event) => {
        const { webSearch, messages } = await readBody(event);
        return streamText({ model: claude, messages, tools: webSearch ? TOOL_SET : { findFlat } }); // <- fault
      });`,
    "a wrapped Next route": `
      export const POST = withAuth(async (request) => {
        const { webSearch, messages } = await request.json();
        return streamText({ model: claude, messages, tools: webSearch ? TOOL_SET : { findFlat } }); // <- fault
      });`,
    "a wrapped Express route": `
      router.post("/chat", asyncHandler(async (req, res) => {
        await anthropic.messages.create({ messages: req.body.messages, tools: req.body.canBook ? TOOLS : [FIND] }); // <- fault
      }));`,
    "a body that a project-defined parser checks": `
      import { parseBody } from "@acme/http";
      export async function POST(request) {
        const { mode, messages } = await parseBody(request);
        return anthropic.messages.create({ messages, tools: mode === "ask" ? [FIND] : TOOLS }); // <- fault
      }`,
    "a readline loop with a slash command": `
      let readOnly = false;
      for await (const line of lines) {
        if (line === "/lock") { readOnly = true; continue; }
        await anthropic.messages.create({ messages, tools: readOnly ? [FIND] : TOOLS }); // <- fault
      }`,
    "two calls chosen by the request": `
      export function reply(messages, isLastStep: boolean) {
        if (isLastStep) return anthropic.messages.create({ model: "m", messages }); // <- fault
        return anthropic.messages.create({ model: "m", messages, tools: TOOLS });
      }`,
  });
});

describe("rows whose order does not reach the request", () => {
  testValidCases({
    "Mongo rows with a sort option": `
      export async function getTools(db) { return (await db.collection("skills").find({}, { sort: { name: 1 } }).toArray()).map((row) => ({ name: row.name, description: row.help, input_schema: row.args })); }`,
    "SQL with an order from a fragment": `
      export async function getTools(sql, ordering) { return (await sql\`SELECT * FROM skills \${ordering}\`).map((row) => ({ name: row.name, description: row.help, input_schema: row.args })); }`,
    "a sum over rows": `
      export async function finder() {
        const total = (await prisma.flat.findMany()).reduce((sum, row) => sum + row.rooms, 0);
        return tool({ description: \`Search \${total} rooms.\`, inputSchema: z.object({}) });
      }`,
    "a test of rows in a description": `
      export async function finder() {
        const kinds = (await prisma.kind.findMany()).map((row) => row.name);
        return tool({ description: \`Search. Houses: \${kinds.includes("house")}.\`, inputSchema: z.object({}) });
      }`,
    "rows sorted by the very column that is written": `
      export async function finder() {
        const rows = (await prisma.city.findMany()).sort((a, b) => (a.label < b.label ? -1 : 1));
        return tool({ description: \`Search in \${rows.map((row) => row.label).join(", ")}.\`, inputSchema: z.object({}) });
      }`,
  });
});

describe("sets that only seem to change", () => {
  testValidCases({
    "an MCP proxy's listing": `
      import { ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
      server.setRequestHandler(ListToolsRequestSchema, async (request) => { const page = Number(request.params?.cursor ?? 0); return { tools: TOOLS.slice(page, page + 2), nextCursor: String(page + 2) }; });`,
    "two calls chosen by a deployment flag": `
      export function reply(messages) {
        if (process.env.NO_TOOLS) return anthropic.messages.create({ model: "m", messages });
        return anthropic.messages.create({ model: "m", messages, tools: TOOLS });
      }`,
    "a model bound only if there are tools": `
      import { ChatOpenAI } from "@langchain/openai";
      const llm = new ChatOpenAI();
      export function ask(messages, tools) { const model = tools.length > 0 ? llm.bindTools(tools) : llm; return model.invoke(messages); }`,
    "a project-defined client with two methods": `
      const post = (route, body) => fetch(route, { method: "POST", body: JSON.stringify(body) });
      export async function reply(messages) { await post("/count_tokens", { model: "m", messages }); return post("/messages", { model: "m", messages, tools: TOOLS }); }`,
    "a flag on a tool call that a filter also reads": `
      const ENTRIES = [{ hidden: false, definition: FIND }, { hidden: true, definition: BOOK }];
      export function collapse(panel) { panel.hidden = true; }
      export const reply = (messages) => anthropic.messages.create({ messages, tools: ENTRIES.filter((entry) => !entry.hidden).map((entry) => entry.definition) });`,
    "a filter on type beside a schema write": `
      export function fix(schema) { schema.type = "object"; return schema; }
      export const reply = (tools, messages) => openai.chat.completions.create({ model: "m", messages, tools: tools.filter((each) => each.type === "function") });`,
  });
});
