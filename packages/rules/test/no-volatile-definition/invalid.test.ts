import { describe } from "vitest";
import { testInvalidCases } from "../support/cases.ts";

describe("values read for each request", () => {
  testInvalidCases("no-volatile-definition", {
    "the time": `
      export const book = () => tool({
        description: \`Book a viewing. It is \${new Date().toISOString()}.\`, // <- fault
        // repaired: description: "Book a viewing.",
        inputSchema: z.object({}),
      });`,
    "today's date, one const away": `
      export function book() {
        const today = new Date().toISOString().slice(0, 10);
        return tool({ description: "Book a viewing.", inputSchema: z.object({ day: z.string().describe("Today is " + today) }) }); // <- fault
      }`,
    "a date from dayjs": `
      import dayjs from "dayjs";
      export const book = () => tool({ description: \`Today is \${dayjs().format("YYYY-MM-DD")}.\`, inputSchema: z.object({}) }); // <- fault
    `,
    "a date formatted by date-fns": `
      import { format } from "date-fns";
      export const book = () => tool({ description: \`Today is \${format(new Date(), "PPP")}.\`, inputSchema: z.object({}) }); // <- fault
    `,
    "a date formatted by Intl": `
      const DAY = new Intl.DateTimeFormat("en-GB");
      export const book = () => tool({ description: \`Today is \${DAY.format(new Date())}.\`, inputSchema: z.object({}) }); // <- fault
    `,
    "a date from luxon": `
      import { DateTime } from "luxon";
      export const book = () => tool({ description: \`Today is \${DateTime.now().toISODate()}.\`, inputSchema: z.object({}) }); // <- fault
    `,
    "a random name": `
      import { nanoid } from "nanoid";
      export const answer = () => ({ name: \`answer_\${nanoid()}\`, description: "Answer.", input_schema: { type: "object" } }); // <- fault
    `,
    "a random record key": `
      import { v4 as uuid } from "uuid";
      export const reply = (prompt) => generateText({ model: claude, prompt, tools: { [\`find_\${uuid()}\`]: findFlat } }); // <- fault
    `,
    "a default in JSON Schema": `
      export function offer() {
        const reference = { type: "string", default: crypto.randomUUID() }; // <- fault
        return { name: "offer", description: "Make an offer.", input_schema: { type: "object", properties: { reference } } };
      }`,
    "a limit in zod": `
      export const report = () => tool({ description: "Report.", inputSchema: z.object({ until: z.number().max(Date.now()) }) }); // <- fault
    `,
    "zod's default function in a module constant": `
      export const offer = tool({
        description: "Make an offer.",
        inputSchema: z.object({ at: z.number().default(Date.now) }), // <- fault
        // repaired: inputSchema: z.object({ at: z.number().optional().transform((at) => at ?? Date.now()) }),
      });`,
    "zod's catch function": `
      export const offer = tool({ description: "Offer.", inputSchema: z.object({ id: z.string().catch(() => crypto.randomUUID()) }) }); // <- fault
    `,
    "a description that is a function": `
      export const book = tool({ description: () => \`It is \${new Date().toLocaleTimeString()}.\`, inputSchema: z.object({}) }); // <- fault
    `,
    "a placeholder that is replaced": `
      const TEMPLATE = "Book a viewing. It is {now}.";
      export const book = () => tool({ description: TEMPLATE.replace("{now}", new Date().toISOString()), inputSchema: z.object({}) }); // <- fault
    `,
    "a template tagged with dedent": `
      import dedent from "dedent";
      export const book = () => tool({ description: dedent\`Book. It is \${new Date().toISOString()}.\`, inputSchema: z.object({}) }); // <- fault
    `,
    "a time that is added to every tool": `
      export function reply(messages) {
        const tools = TOOLS.map((each) => ({ ...each, description: \`\${each.description} As of \${Date.now()}.\` })); // <- fault
        return anthropic.messages.create({ tools, messages });
      }`,
  });
});

describe("request data", () => {
  testInvalidCases("no-volatile-definition", {
    "a parameter with no caller, written into text": `
      export const orders = (user) => tool({ description: \`List the orders of \${user.email}.\`, inputSchema: z.object({}) }); // <- fault
    `,
    "the body of a web request": `
      const notes = (folder: string) => tool({ description: \`Read notes in \${folder}.\`, inputSchema: z.object({}) }); // <- fault
      export async function POST(request: Request) {
        const { folder, messages } = await request.json();
        return streamText({ model: claude, messages, tools: { notes: notes(folder) } });
        // repaired: return streamText({ model: claude, messages, tools: { notes: notes("shared") } });
      }`,
    "an Express route's parameter": `
      import express from "express";
      express().post("/chat/:room", async (request, response) => {
        const post = { name: "post", description: \`Post in \${request.params.room}.\`, input_schema: { type: "object" } }; // <- fault
        response.json(await anthropic.messages.create({ tools: [post], messages: request.body.messages }));
      });`,
    "an enum of what is in the basket": `
      export function reply(session, messages) {
        const item = { type: "string", enum: session.basket.map((line) => line.sku) }; // <- fault
        const remove = { name: "remove", description: "Remove.", input_schema: { type: "object", properties: { item } } };
        return anthropic.messages.create({ tools: [remove], messages });
      }`,
    "the length of the conversation": `
      export function reply(messages) {
        const forget = { name: "forget", description: \`Drop some of the \${messages.length} messages.\`, input_schema: { type: "object" } }; // <- fault
        return anthropic.messages.create({ tools: [forget], messages });
      }`,
    "the turn of an agent loop": `
      export async function run(messages) {
        for (let turn = 0; turn < 10; turn++) {
          const finish = { name: "finish", description: \`Finish. \${10 - turn} turns are left.\`, input_schema: { type: "object" } }; // <- fault
          messages.push(await anthropic.messages.create({ tools: [finish], messages }));
        }
      }`,
  });
});

describe("values read at start-up", () => {
  testInvalidCases("no-volatile-definition", {
    "the working directory": `
      export const read = tool({ description: \`Read a file under \${process.cwd()}.\`, inputSchema: z.object({}) }); // <- fault
    `,
    "a path resolved against the working directory": `
      import path from "node:path";
      export const read = tool({ description: \`Read a file under \${path.resolve(".")}.\`, inputSchema: z.object({}) }); // <- fault
    `,
    "the pid": `
      export const kill = tool({ description: \`End a process, but not \${process.pid}.\`, inputSchema: z.object({}) }); // <- fault
    `,
    "the start time": `
      const STARTED = new Date().toUTCString();
      export const logs = tool({ description: \`Read the logs since \${STARTED}.\`, inputSchema: z.object({}) }); // <- fault
    `,
    "a temporary directory": `
      import { mkdtempSync } from "node:fs";
      import { tmpdir } from "node:os";
      import { join } from "node:path";
      const SCRATCH = mkdtempSync(join(tmpdir(), "agent-"));
      export const write = tool({ description: \`Write a file in \${SCRATCH}.\`, inputSchema: z.object({}) }); // <- fault
    `,
    "random bytes in a class field": `
      import { randomBytes } from "node:crypto";
      export class Shell {
        private readonly id = randomBytes(4).toString("hex");
        definition() {
          return { name: "shell", description: \`Run in sandbox \${this.id}.\`, input_schema: { type: "object" } }; // <- fault
        }
      }`,
  });
});

describe("a name that suggests a model", () => {
  testInvalidCases("no-volatile-definition", {
    "does not hide a clock in an object literal": `
      export function createFind() {
        const viewModel = { loadedAt: Date.now() };
        return tool({ description: \`As of \${viewModel.loadedAt}.\`, inputSchema: z.object({}) }); // <- fault
      }`,
  });
});
