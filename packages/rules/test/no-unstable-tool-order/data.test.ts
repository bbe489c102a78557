import { describe } from "vitest";
import { testInvalidCases, testValidCases } from "../support/cases.ts";

describe("rows", () => {
  testInvalidCases("no-unstable-tool-order", {
    "SQL with no ORDER BY": `
      export async function reply(messages) {
        const { rows } = await pool.query("SELECT name, description, schema FROM skills WHERE enabled"); // <- fault
        // repaired: const { rows } = await pool.query("SELECT name, description, schema FROM skills WHERE enabled ORDER BY name");
        const tools = rows.map((row) => ({ name: row.name, description: row.description, input_schema: row.schema }));
        return anthropic.messages.create({ tools, messages });
      }`,
    "SQL in a constant": `
      const QUERY = "select slug from districts";
      // repaired: const QUERY = "select slug from districts order by slug";
      export async function search() {
        const { rows } = await pool.query(QUERY); // <- fault
        return tool({ description: \`Search in \${rows.map((row) => row.slug).join(", ")}.\`, inputSchema: z.object({}) });
      }`,
    "a database that arrives as a parameter": `
      export async function search(db) {
        const { rows } = await db.query("SELECT slug FROM districts"); // <- fault
        // repaired: const { rows } = await db.query("SELECT slug FROM districts ORDER BY slug");
        const district = { type: "string", enum: rows.map((row) => row.slug) };
        return { name: "search", description: "Search.", input_schema: { type: "object", properties: { district } } };
      }`,
    "a tagged template": `
      import postgres from "postgres";
      const sql = postgres();
      export async function search() {
        const rows = await sql\`select slug from districts\`; // <- fault
        // repaired: const rows = await sql\`select slug from districts order by slug\`;
        return tool({ description: "Search.", inputSchema: z.object({ district: z.enum(rows.map((row) => row.slug)) }) });
      }`,
    "a prepared SQLite statement": `
      import Database from "better-sqlite3";
      const db = new Database("app.db");
      export function getTools() {
        const rows = db.prepare("SELECT * FROM skills").all(); // <- fault
        // repaired: const rows = db.prepare("SELECT * FROM skills ORDER BY id").all();
        return rows.map((row) => ({ name: row.name, description: row.description, input_schema: JSON.parse(row.schema) }));
      }`,
    "Prisma, for one tenant": `
      export async function reply(tenantId: string, prompt) {
        const rows = await prisma.skill.findMany({ where: { tenantId } }); // <- fault
        // repaired: const rows = await prisma.skill.findMany({ where: { tenantId }, orderBy: { id: "asc" } });
        const tools = {};
        for (const row of rows) tools[row.slug] = tool({ description: row.description, inputSchema: z.object({}) });
        return generateText({ model: claude, tools, prompt });
      }`,
    Drizzle: `
      import { drizzle } from "drizzle-orm/node-postgres";
      import { skills } from "@acme/schema";
      const db = drizzle(pool);
      export async function getTools() {
        const rows = await db.select().from(skills); // <- fault
        // repaired: const rows = await db.select().from(skills).orderBy(skills.id);
        return rows.map((row) => ({ name: row.name, description: row.description, input_schema: row.schema }));
      }`,
    Knex: `
      import knex from "knex";
      const db = knex({ client: "pg" });
      export async function getTools() {
        const rows = await db("skills").where({ enabled: true }).select("name", "description", "schema"); // <- fault
        // repaired: const rows = await db("skills").where({ enabled: true }).select("name", "description", "schema").orderBy("name");
        return rows.map((row) => ({ name: row.name, description: row.description, input_schema: row.schema }));
      }`,
    Kysely: `
      import { Kysely } from "kysely";
      const db = new Kysely({});
      export async function getTools() {
        const rows = await db.selectFrom("skills").selectAll().execute(); // <- fault
        // repaired: const rows = await db.selectFrom("skills").selectAll().orderBy("id").execute();
        return rows.map((row) => ({ name: row.name, description: row.description, input_schema: row.schema }));
      }`,
    Supabase: `
      import { createClient } from "@supabase/supabase-js";
      const supabase = createClient(process.env.URL, process.env.KEY);
      export async function getTools() {
        const { data } = await supabase.from("skills").select("*").eq("enabled", true); // <- fault
        // repaired: const { data } = await supabase.from("skills").select("*").eq("enabled", true).order("id");
        return (data ?? []).map((row) => ({ name: row.name, description: row.description, input_schema: row.schema }));
      }`,
    MongoDB: `
      import { MongoClient } from "mongodb";
      const skills = new MongoClient(process.env.URL).db().collection("skills");
      export async function getTools() {
        const rows = await skills.find({ enabled: true }).toArray(); // <- fault
        // repaired: const rows = await skills.find({ enabled: true }).sort({ _id: 1 }).toArray();
        return rows.map((row) => ({ name: row.name, description: row.description, input_schema: row.schema }));
      }`,
    Sequelize: `
      import { Skill } from "@acme/models";
      export async function getTools() {
        const rows = await Skill.findAll({ where: { enabled: true } }); // <- fault
        // repaired: const rows = await Skill.findAll({ where: { enabled: true }, order: [["id", "ASC"]] });
        return rows.map((row) => ({ name: row.name, description: row.description, input_schema: row.schema }));
      }`,
  });
});

describe("lists inside a definition", () => {
  testInvalidCases("no-unstable-tool-order", {
    "rows that are appended to a description in a loop": `
      export async function search() {
        let description = "Search a district:";
        for (const row of await prisma.district.findMany()) description += \`\\n- \${row.name}\`; // <- fault
        // repaired: for (const row of await prisma.district.findMany({ orderBy: { id: "asc" } })) description += \`\\n- \${row.name}\`;
        return tool({ description, inputSchema: z.object({}) });
      }`,
    "rows that pass through a Set": `
      export async function search() {
        const rows = await prisma.flat.findMany(); // <- fault
        const cities = [...new Set(rows.map((row) => row.city))];
        // repaired: const cities = [...new Set(rows.map((row) => row.city))].sort();
        return tool({ description: "Search.", inputSchema: z.object({ city: z.enum(cities) }) });
      }`,
    "rows as the properties of a schema": `
      export async function create() {
        const fields = await prisma.customField.findMany(); // <- fault
        const properties = Object.fromEntries(fields.map((field) => [field.key, { type: "string" }]));
        return { name: "create", description: "Create a record.", input_schema: { type: "object", properties } };
      }`,
    "an MCP listing in a description": `
      export async function proxy() {
        const { tools } = await mcp.listTools(); // <- fault
        const names = tools.map((each) => each.name);
        // repaired: const names = tools.map((each) => each.name).sort();
        return tool({ description: \`Call one of: \${names.join(", ")}\`, inputSchema: z.object({ name: z.string() }) });
      }`,
    "skills in the order that their files were read": `
      import { readFile } from "node:fs/promises";
      export async function skill() {
        const skills = {};
        await Promise.all(["a.json", "b.json"].map(async (file) => {
          const parsed = JSON.parse(await readFile(file, "utf8"));
          skills[parsed.name] = parsed; // <- fault
        }));
        return tool({ description: \`Load one of \${Object.keys(skills).join(", ")}.\`, inputSchema: z.object({}) });
        // repaired: return tool({ description: \`Load one of \${Object.keys(skills).sort().join(", ")}.\`, inputSchema: z.object({}) });
      }`,
  });
});

describe("directory handles", () => {
  testInvalidCases("no-unstable-tool-order", {
    "for await over opendir": `
      import fs from "node:fs";
      export async function reply(messages) {
        const tools = [];
        const directory = await fs.promises.opendir("tools"); // <- fault
        for await (const entry of directory) tools.push((await import(\`./tools/\${entry.name}\`)).default);
        return anthropic.messages.create({ tools, messages });
        // repaired: return anthropic.messages.create({ tools: tools.sort(byName), messages });
      }`,
    "readSync in a while loop": `
      import { opendirSync } from "node:fs";
      export function template() {
        const names = [];
        const directory = opendirSync("templates"); // <- fault
        let entry;
        while ((entry = directory.readSync()) !== null) names.push(entry.name);
        return tool({ description: "Fill a template.", inputSchema: z.object({ name: z.enum(names) }) });
      }`,
  });
});

describe("sorts that can tie", () => {
  testInvalidCases("no-unstable-tool-order", {
    "rows by priority": `
      export async function getTools() {
        const rows = await prisma.skill.findMany();
        rows.sort((a, b) => a.priority - b.priority); // <- fault
        // repaired: rows.sort((a, b) => a.priority - b.priority || a.id - b.id);
        return rows.map((row) => ({ name: row.name, description: row.description, input_schema: row.schema }));
      }`,
    "rows by category, through lodash": `
      import { sortBy } from "lodash";
      export async function getTools() {
        const rows = sortBy(await prisma.skill.findMany(), ["category"]); // <- fault
        // repaired: const rows = sortBy(await prisma.skill.findMany(), ["category", "slug"]);
        return rows.map((row) => ({ name: row.name, description: row.description, input_schema: row.schema }));
      }`,
    "an MCP listing by title": `
      export async function reply(messages) {
        const { tools } = await mcp.listTools();
        tools.sort((a, b) => a.title.localeCompare(b.title, "en")); // <- fault
        return anthropic.messages.create({ tools, messages });
      }`,
  });
});

describe("rows and listings that are fetched indirectly", () => {
  testInvalidCases("no-unstable-tool-order", {
    "a relation that Prisma includes": `
      export async function reply(id: string, messages) {
        const agent = await prisma.agent.findUniqueOrThrow({ where: { id }, include: { skills: true } }); // <- fault
        // repaired: const agent = await prisma.agent.findUniqueOrThrow({ where: { id }, include: { skills: { orderBy: { id: "asc" } } } });
        const tools = agent.skills.map((row) => ({ name: row.name, description: row.description, input_schema: row.schema }));
        return anthropic.messages.create({ tools, messages });
      }`,
    "SQL that is put together": `
      const BASE = "SELECT name, help, args FROM skills";
      export async function getTools() {
        const { rows } = await pool.query({ text: \`\${BASE} WHERE enabled\` }); // <- fault
        // repaired: const { rows } = await pool.query({ text: \`\${BASE} WHERE enabled\` + " ORDER BY name" });
        return rows.map((row) => ({ name: row.name, description: row.help, input_schema: row.args }));
      }`,
    "a listing that is read over plain JSON-RPC": `
      export async function reply(messages) {
        const response = await fetch(process.env.MCP_URL, { method: "POST", body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/list" }) }); // <- fault
        const { result } = await response.json();
        return anthropic.messages.create({ tools: result.tools, messages });
        // repaired: return anthropic.messages.create({ tools: result.tools.sort(byName), messages });
      }`,
  });

  testValidCases({
    "the fields of one related row": `
      export async function reply(id: string, messages) {
        const agent = await prisma.agent.findUnique({ where: { id }, include: { profile: true, skills: true } });
        return anthropic.messages.create({ tools: agent.profile.tools, messages });
      }`,
    "tools from some other endpoint": `
      export async function reply(messages) {
        const response = await fetch(process.env.TOOLS_URL, { method: "POST", body: JSON.stringify({ method: "catalog" }) });
        return anthropic.messages.create({ tools: (await response.json()).tools, messages });
      }`,
  });
});
