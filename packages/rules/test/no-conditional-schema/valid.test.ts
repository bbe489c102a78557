import { describe } from "vitest";
import { testValidCases } from "../support/cases.ts";

describe("whole constants", () => {
  testValidCases({
    "tools chosen for the deployment": `
      const search = process.env.OFFERS ? OFFER : FIND;
      export const reply = (messages) => anthropic.messages.create({ tools: [BOOK, search], messages });`,
    "descriptions chosen for the deployment": `
      const POSIX = "Run a bash command.";
      const WINDOWS = "Run a PowerShell command.";
      export const shell = tool({ description: process.platform === "win32" ? WINDOWS : POSIX, inputSchema: z.object({}) });`,
    "schemas chosen for the deployment": `
      const BASIC = z.object({ query: z.string() });
      const FULL = z.object({ query: z.string(), archive: z.boolean() });
      export const search = tool({ description: "Search.", inputSchema: process.env.ARCHIVE ? FULL : BASIC });`,
  });
});

describe("conditions that vary with nothing", () => {
  testValidCases({
    "a constant": `
      const ARCHIVE = false;
      export const search = tool({ description: ARCHIVE ? "Search all." : "Search.", inputSchema: z.object({}) });`,
    "a field of an imported constant": {
      "features.ts": `
        export const FEATURES = Object.freeze({ archive: true });`,
      "agent.ts": `
        import { FEATURES } from "./features.js";
        export const search = tool({ description: \`Search.\${FEATURES.archive ? " Sold too." : ""}\`, inputSchema: z.object({}) });`,
    },
    "a parameter that each caller fixes": `
      function file(name: string, writes: boolean) {
        const properties = { path: { type: "string" }, ...(writes ? { text: { type: "string" } } : {}) };
        return { name, description: writes ? "Write." : "Read.", input_schema: { type: "object", properties } };
      }
      export const reply = (messages) => anthropic.messages.create({ tools: [file("read", false), file("write", true)], messages });`,
    "an option with a default that nobody passes": `
      function search({ archive = false } = {}) {
        return tool({ description: archive ? "Search all." : "Search.", inputSchema: z.object({}) });
      }
      export const reply = (prompt) => generateText({ model: claude, tools: { search: search() }, prompt });`,
    "the rows of a constant table": `
      const ROOMS = [{ id: "hall", dimmable: true }, { id: "loft", dimmable: false }];
      export const getTools = () => ROOMS.map((room) => ({
        name: \`light_\${room.id}\`,
        description: room.dimmable ? "Dim the light." : "Switch the light.",
        input_schema: { type: "object" },
      }));`,
    "the model": `
      export function reply(model: string, messages) {
        const description = model.includes("haiku") ? "Search." : "Search the listings, by district or by price.";
        return anthropic.messages.create({ model, tools: [{ name: "search", description, input_schema: { type: "object" } }], messages });
      }`,
  });
});

describe("adapters", () => {
  testValidCases({
    "fallbacks for missing fields": `
      export const toAnthropic = (tools) => tools.map((each) => ({
        name: each.name,
        description: each.description ?? "",
        input_schema: each.parameters || { type: "object", properties: {} },
      }));`,
    "fields that are copied when present": `
      export const toOpenAI = (tools) => tools.map((each) => ({
        type: "function",
        function: { name: each.name, ...(each.description ? { description: each.description } : {}), parameters: each.schema },
      }));`,
    "a schema that is converted if need be": `
      import { zodToJsonSchema } from "zod-to-json-schema";
      export function toTool(definition) {
        const schema = "_def" in definition.schema ? zodToJsonSchema(definition.schema) : definition.schema;
        return { name: definition.name, description: definition.description, input_schema: schema };
      }`,
    "a description that is cut to the provider's limit": `
      export function toTool(source) {
        const description = source.description.length > 1024 ? \`\${source.description.slice(0, 1021)}...\` : source.description;
        return { type: "function", function: { name: source.name, description, parameters: source.inputSchema } };
      }`,
    "a recursive schema cleaner": `
      function clean(schema) {
        const copy = { ...schema };
        if ("additionalProperties" in copy) delete copy.additionalProperties;
        if (copy.items) copy.items = clean(copy.items);
        return copy;
      }
      export const toGemini = (tools) => tools.map((each) => ({ name: each.name, parametersJsonSchema: clean(each.input_schema) }));`,
    "the fields of rows": `
      export async function getTools() {
        const rows = await prisma.action.findMany({ orderBy: { id: "asc" } });
        return rows.map((row) => ({ name: row.slug, description: row.help ? row.help : \`Run \${row.slug}.\`, input_schema: row.schema }));
      }`,
  });
});

describe("what is not sent", () => {
  testValidCases({
    "a branch in the handler": `
      export const refund = (user) => tool({
        description: "Refund.",
        inputSchema: z.object({ waive_fee: z.boolean() }),
        execute: async ({ waive_fee }) => ({ description: waive_fee && user.isAdmin ? "Waived." : "Charged." }),
      });`,
    "a choice of handler": `
      export const refund = (dryRun: boolean) => tool({
        description: "Refund.",
        inputSchema: z.object({}),
        needsApproval: dryRun ? false : true,
        execute: dryRun ? async () => "pretended" : async () => "refunded",
      });`,
    "a branch in refine": `
      export const refund = (user) => tool({
        description: "Refund.",
        inputSchema: z.object({ amount: z.number().refine((amount) => (user.isAdmin ? true : amount < 50)) }),
      });`,
    "a guard that throws": `
      export function refund(user) {
        if (!user) throw new Error("Sign in first.");
        return tool({ description: "Refund.", inputSchema: z.object({}), execute: async () => user.id });
      }`,
    "the schema of a web route": `
      // no sink
      export const route = (user) => ({
        method: "POST",
        url: "/refund",
        schema: { body: { type: "object", properties: { ...(user.isAdmin && { fee: { type: "number" } }) } } },
      });`,
    "an OpenAPI operation": `
      // no sink
      export const operation = (paged: boolean) => ({
        description: paged ? "List a page of flats." : "List all flats.",
        parameters: [{ name: "city", in: "query", schema: { type: "string" } }],
        responses: {},
      });`,
    "a form": `
      // no sink
      export const form = (user) => ({
        name: "profile",
        description: user.isNew ? "Tell us about you." : "Edit your profile.",
        fields: ["name", "email"],
      });`,
  });
});
