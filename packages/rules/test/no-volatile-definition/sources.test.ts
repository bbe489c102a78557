import { describe, expect, test } from "vitest";
import { lintCase, testInvalidCases, testValidCases } from "../support/cases.ts";

describe("further sources", () => {
  testInvalidCases("no-volatile-definition", {
    "Intl's format with no date": `
      export const t = () => tool({ description: \`Today is \${new Intl.DateTimeFormat("en-GB").format()}.\`, inputSchema: z.object({}) }); // <- fault
    `,
    "the store of an AsyncLocalStorage": `
      import { AsyncLocalStorage } from "node:async_hooks";
      const als = new AsyncLocalStorage<{ user: string }>();
      export const make = () => tool({ description: \`Notes of \${als.getStore()?.user}.\`, inputSchema: z.object({}) }); // <- fault
    `,
    "a valibot default": `
      import * as v from "valibot";
      import { valibotSchema } from "@ai-sdk/valibot";
      export const t = () => tool({ description: "A.", inputSchema: valibotSchema(v.object({ d: v.optional(v.string(), new Date().toISOString()) })) }); // <- fault
    `,
    "a counter": `
      let n = 0;
      export const make = () => ({ name: \`tool_\${n++}\`, description: "A.", input_schema: { type: "object" } }); // <- fault
    `,
  });

  testValidCases({
    "a counter that only counts while the module loads": `
      let n = 0;
      const make = () => ({ name: \`tool_\${n++}\`, description: "A.", input_schema: { type: "object" } });
      export const tools = [make(), make()];`,
  });
});

describe("a chain of calls that builds a tool", () => {
  const BUILDER = `
    export class ToolBuilder {
      private description = "";
      private properties: Record<string, object> = {};
      private required: string[] = [];
      constructor(private name: string) {}
      describe(text: string) { this.description = text; return this; }
      field(name: string, isOptional = false) {
        this.properties[name] = { type: "string" };
        if (!isOptional) this.required.push(name);
        return this;
      }
      build() {
        const { name, description, properties, required } = this;
        return { name, description, input_schema: { type: "object", properties, required } };
      }
    }`;
  const agent = (description: string): string => `
    import { ToolBuilder } from "./builder.js";
    const find = () => new ToolBuilder("find").describe(${description}).field("city").build();
    export const reply = (messages) => anthropic.messages.create({ tools: [find()], messages });`;

  testValidCases({ "is no state": { "builder.ts": BUILDER, "agent.ts": agent('"Find a flat."') } });

  test("still shows a clock that it is given", () => {
    const findings = lintCase({ "builder.ts": BUILDER, "agent.ts": agent("`As of ${Date.now()}.`") });
    expect(findings.map(({ rule }) => rule)).toEqual(["no-volatile-definition"]);
  });
});

describe("a module's config with a setter", () => {
  const CONFIG = `
    let config = { company: "" };
    export function setConfig(next) { config = next; }
    export const make = () => tool({ description: \`Docs of \${config.company}.\`, inputSchema: z.object({}) });`;

  testValidCases({
    "is a setting": CONFIG,
    "and so is the application's, read through a request": `
      app.post("/chat", (req) => tool({ description: \`Docs of \${req.app.locals.company}.\`, inputSchema: z.object({}) }));`,
    "and the server's, read through a request": `
      app.post("/chat", (req) => tool({ description: \`Docs of \${req.server.company}.\`, inputSchema: z.object({}) }));`,
  });

  testInvalidCases("no-volatile-definition", {
    "is state under another name, once a route calls the setter": `${CONFIG.replaceAll("config", "visit")} // <- fault
      export async function POST(request) { setConfig(await request.json()); }`,
  });
});

const describedWith = (code: string): string => `
  import path from "node:path";
  import { format, getYear } from "date-fns";
  import { DateTime } from "luxon";
  export const make = () => tool({ description: \`Search \${${code}}.\`, inputSchema: z.object({}) });`;

const createDescriptionCases = (codes: string[], mark = ""): Record<string, string> =>
  Object.fromEntries(codes.map((code) => [code, describedWith(code) + mark]));

describe("a part of a date", () => {
  testValidCases(
    createDescriptionCases([
      "getYear(new Date())",
      'format(new Date(), "yyyy")',
      "DateTime.now().year",
      'DateTime.now().toFormat("yyyy")',
      "Temporal.Now.plainDateISO().year",
      'new Date().toLocaleDateString("en", { year: "numeric" })',
      'new Intl.DateTimeFormat("en", { year: "numeric" }).format(new Date())',
      "new Date().getTimezoneOffset()",
      "Temporal.Now.timeZoneId()",
    ]),
  );

  testInvalidCases(
    "no-volatile-definition",
    createDescriptionCases(
      [
        'format(new Date(), "dd.MM.yyyy")',
        "DateTime.now().day",
        'new Date().toLocaleDateString("en", { day: "numeric", year: "numeric" })',
      ],
      " // <- fault",
    ),
  );
});

describe("a part of a path", () => {
  testValidCases(
    createDescriptionCases([
      'path.basename(path.resolve("docs"))',
      'path.basename(path.join(process.cwd(), "data", "notes.md"), ".md")',
      'path.extname(path.join(process.cwd(), "notes.md"))',
      'path.relative(process.cwd(), path.resolve("docs"))',
    ]),
  );

  testInvalidCases(
    "no-volatile-definition",
    createDescriptionCases(
      ["path.basename(process.cwd())", 'path.basename(path.join("runs", crypto.randomUUID()))'],
      " // <- fault",
    ),
  );
});

describe("sample inputs", () => {
  testInvalidCases("no-volatile-definition", {
    "Anthropic's": `
      export const book = () => ({ name: "book", description: "Book.", input_schema: { type: "object" },
        input_examples: [{ at: new Date().toISOString() }], // <- fault
        // repaired: input_examples: [{ at: "2030-01-01T10:00:00Z" }],
      });`,
    "the AI SDK's": `
      export const book = () => tool({ description: "Book.", inputSchema: z.object({ at: z.string() }),
        inputExamples: [{ input: { at: new Date().toISOString() } }], // <- fault
      });`,
    "under a condition": `
      export const book = (isAdmin: boolean) => ({ name: "book", description: "Book.", input_schema: { type: "object" },
        ...(isAdmin ? { input_examples: [{ waive_fee: true }] } : {}), // <- no-conditional-schema
      });`,
    "written into a shared tool": `
      export function reply(messages, user) {
        FIND.input_examples = [{ city: user.city }]; // <- no-tool-mutation
        return anthropic.messages.create({ tools: [FIND], messages });
      }`,
  });

  testValidCases({
    "that an adapter passes on": `
      export const convert = (tools) => tools.map((each) => ({
        name: each.name, description: each.description, input_schema: each.inputSchema,
        ...(each.inputExamples ? { input_examples: each.inputExamples.map(({ input }) => input) } : {}),
      }));`,
  });
});
