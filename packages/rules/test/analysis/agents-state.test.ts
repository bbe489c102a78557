import { describe } from "vitest";
import { testInvalidCases, testValidCases } from "../support/cases.ts";

describe("sets in whole agents", () => {
  testInvalidCases("no-changing-tool-set", {
    "a list that a mode switch replaces": `
      export class Session {
        private tools = TOOLS;
        enterPlanMode() { this.tools = [FIND]; } // <- fault
        reply(messages) {
          return anthropic.messages.create({ tools: this.tools, messages });
        }
      }`,
    "a breaker that hides failing tools": `
      const failures = new Map<string, number>();
      export const fail = (name: string) => failures.set(name, (failures.get(name) ?? 0) + 1);
      export const getTools = () => TOOLS.filter((each) => (failures.get(each.name) ?? 0) < 3); // <- fault
    `,
    "the tools that match the question best": `
      import { similarity } from "@acme/embeddings";
      export function reply(messages) {
        const question = messages.at(-1).content;
        const tools = TOOLS.filter((each) => similarity(question, each.description) > 0.4); // <- fault
        return anthropic.messages.create({ tools, messages });
      }`,
    "a keyword in the last message": `
      const wantsOffer = (text: string) => /offer|bid/i.test(text);
      export function reply(messages) {
        const tools = wantsOffer(messages.at(-1).content) ? TOOLS : [FIND]; // <- fault
        return anthropic.messages.create({ tools, messages });
      }`,
    "each tool's own test of the state": `
      const KIT = [{ definition: FIND, available: () => true }, { definition: OFFER, available: (state) => state.viewings > 0 }];
      export function reply(state) {
        const tools = KIT.filter((each) => each.available(state)).map((each) => each.definition); // <- fault
        return anthropic.messages.create({ tools, messages: state.messages });
      }`,
    "a flag that the loop sets": `
      export async function run(messages) {
        let searched = false;
        for (;;) {
          const response = await anthropic.messages.create({ tools: searched ? [BOOK] : [FIND, BOOK], messages }); // <- fault
          if (response.stop_reason !== "tool_use") return response;
          searched = true;
        }
      }`,
    "the depth of a recursive loop": `
      async function step(messages, depth: number) {
        const response = await anthropic.messages.create({ tools: depth < 5 ? TOOLS : [], messages }); // <- fault
        return response.stop_reason === "tool_use" ? step([...messages, response], depth + 1) : response;
      }
      export const run = (messages) => step(messages, 0);`,
    "a budget of tokens": `
      export async function run(messages) {
        let spent = 0;
        while (true) {
          const tools = spent > 100_000 ? [] : TOOLS; // <- fault
          const response = await anthropic.messages.create({ tools, messages });
          spent += response.usage.output_tokens;
        }
      }`,
    "a rest pattern that takes the tools off for the last call": `
      export async function run(messages) {
        const request = { model: "claude-opus-5", tools: TOOLS, messages };
        await anthropic.messages.create(request);
        const { tools: _dropped, ...rest } = request;
        return anthropic.messages.create(rest); // <- fault
      }`,
    "a spread that overrides the tools for the last call": `
      export async function run(messages) {
        const request = { model: "claude-opus-5", tools: TOOLS, messages };
        await anthropic.messages.create(request);
        return anthropic.messages.create({ ...request, tools: undefined }); // <- fault
        // repaired: return anthropic.messages.create({ ...request, messages: [...messages, { role: "user", content: "Answer now." }] });
      }`,
    "a last call with one tool that forces an answer": `
      export async function run(messages) {
        for (let turn = 0; turn < 5; turn++) messages.push(await anthropic.messages.create({ model: "claude-opus-5", tools: TOOLS, messages }));
        return anthropic.messages.create({ model: "claude-opus-5", tools: [OFFER], messages }); // <- fault
      }`,
    "one method that is called with and without the tools": `
      export class Chat {
        private history = [];
        private send(messages, tools?) {
          return anthropic.messages.create({ model: "claude-opus-5", messages, tools });
        }
        reply() { return this.send(this.history, TOOLS); }
        compact() { return this.send([...this.history, { role: "user", content: "Sum up." }]); } // <- fault
        // repaired: compact() { return this.send([...this.history, { role: "user", content: "Sum up." }], TOOLS); }
      }`,
    "a Gemini call whose config loses the tools": `
      import { GoogleGenAI } from "@google/genai";
      const ai = new GoogleGenAI({});
      export async function run(contents) {
        await ai.models.generateContent({ model: "gemini-2.5-pro", contents, config: { tools: [{ functionDeclarations: TOOLS }] } });
        return ai.models.generateContent({ model: "gemini-2.5-pro", contents, config: {} }); // <- fault
      }`,
    "an MCP listing that follows the server's state": `
      import { ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
      let signedIn = false;
      export const signIn = () => { signedIn = true; };
      export const serve = (server) => server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: signedIn ? TOOLS : [FIND] })); // <- fault
    `,
  });
});

describe("definitions in whole agents", () => {
  testInvalidCases("no-volatile-definition", {
    "a description that a method builds again": `
      export class SkillTool {
        name = "skill";
        description = "Load a skill.";
        inputSchema = { type: "object" };
        private loaded: string[] = [];
        async execute({ skill }) {
          this.loaded.push(skill);
          this.description = \`Load a skill. Already loaded: \${this.loaded.join(", ")}\`; // <- fault
          // repaired:
        }
      }`,
    "a session's id in an example": `
      import { randomUUID } from "node:crypto";
      const createSession = () => ({ id: randomUUID(), city: "Leeds" });
      const save = (session) => ({ name: "save", description: \`Save under /tmp/\${session.id}/.\`, input_schema: { type: "object" } }); // <- fault
      // repaired: const save = (session) => ({ name: "save", description: \`Save for \${session.city}.\`, input_schema: { type: "object" } });
      export const reply = (messages) => anthropic.messages.create({ tools: [save(createSession())], messages });`,
    "free memory": `
      import os from "node:os";
      export const run = () => tool({ description: \`Run a job. \${os.freemem()} bytes are free.\`, inputSchema: z.object({}) }); // <- fault
    `,
    "the request's store": `
      import { headers } from "next/headers";
      export async function weather() {
        const city = (await headers()).get("x-vercel-ip-city");
        return tool({ description: \`Weather, by default in \${city}.\`, inputSchema: z.object({}) }); // <- fault
      }`,
    "a date that is moved on by a week": `
      export function book() {
        const limit = new Date();
        limit.setDate(limit.getDate() + 7);
        return tool({ description: "Book.", inputSchema: z.object({ day: z.string().meta({ examples: [limit.toISOString()] }) }) }); // <- fault
      }`,
    "a description that is cached for a minute": `
      let cached = { text: "", until: 0 };
      function describe() {
        if (Date.now() > cached.until) cached = { text: \`Rates as of \${new Date().toISOString()}.\`, until: Date.now() + 60_000 }; // <- fault
        return cached.text;
      }
      export const rates = () => tool({ description: describe(), inputSchema: z.object({}) });`,
  });
});

describe("fixed variants of state changes", () => {
  testValidCases({
    "a set that is frozen when the session starts": `
      export class Session {
        private readonly tools;
        constructor(private mode: string) {
          this.tools = Object.freeze([...TOOLS]);
        }
        setMode(mode: string) { this.mode = mode; }
        execute(call) { return this.mode === "plan" && call.name !== "find_flat" ? "Not while planning." : "Done."; }
        reply(messages) {
          const note = { role: "user", content: \`Usable now: \${this.tools.filter((each) => this.mode !== "plan" || each === FIND).map((each) => each.name)}\` };
          return anthropic.messages.create({ tools: this.tools, messages: [...messages, note] });
        }
      }`,
    "tool_choice on the last turn": `
      export async function run(messages) {
        for (let turn = 0; turn < 8; turn++) {
          messages.push(await openai.chat.completions.create({ tools: TOOLS, ...(turn === 7 && { tool_choice: "none" }), messages }));
        }
      }`,
    "toolChoice from prepareStep": `
      export const run = (prompt) => generateText({
        model: claude,
        tools: TOOL_SET,
        prompt,
        prepareStep: ({ stepNumber }) => (stepNumber > 4 ? { toolChoice: "none" } : undefined),
      });`,
    "a sub-agent with fewer tools and its own conversation": `
      export const reply = (messages) => anthropic.messages.create({ model: "claude-opus-5", tools: TOOLS, messages });
      export const delegate = (task: string) =>
        anthropic.messages.create({ model: "claude-opus-5", tools: TOOLS.filter((each) => each !== OFFER), messages: [{ role: "user", content: task }] });`,
    "handlers that are wrapped for each request": `
      export function reply(user, prompt) {
        const entries = Object.entries(TOOL_SET).map(([name, each]) => [name, user.scopes.includes(name) ? each : { ...each, execute: async () => "Not allowed." }]);
        return generateText({ model: claude, tools: Object.fromEntries(entries), prompt });
      }`,
    "a retry loop": `
      export async function reply(messages) {
        for (let attempt = 0; attempt < 3; attempt++) {
          try {
            return await anthropic.messages.create({ tools: TOOLS, messages }, { timeout: 1000 * 2 ** attempt });
          } catch {}
        }
      }`,
    "tools that a counting loop makes": `
      export function getTools() {
        const tools = [];
        for (let floor = 1; floor <= 3; floor++) {
          tools.push({ name: \`lift_\${floor}\`, description: floor === 1 ? "Ground floor." : \`Floor \${floor}.\`, input_schema: { type: "object" } });
        }
        return tools;
      }`,
    "a count of tokens without the tools": `
      export const reply = (messages) => anthropic.messages.create({ model: "claude-opus-5", tools: TOOLS, messages }).then(() =>
        anthropic.messages.countTokens({ model: "claude-opus-5", messages }));`,
    "a continuation of a server-side thread": `
      export async function run(input) {
        const first = await openai.responses.create({ model: "gpt-5", tools: TOOLS, input });
        return openai.responses.create({ model: "gpt-5", tools: TOOLS, previous_response_id: first.id, input: [] });
      }`,
  });
});

describe("tools that are added and removed during a conversation", () => {
  testInvalidCases("no-changing-tool-set", {
    "tools that a search tool loads": `
      export class Session {
        private readonly active = [FIND];
        load(name: string) {
          this.active.push(TOOLS.find((each) => each.name === name)!); // <- fault
        }
        async run(messages) {
          while (true) {
            const response = await anthropic.messages.create({ tools: this.active, messages });
            for (const block of response.content) if (block.name === "load_tool") this.load(block.input.name);
          }
        }
      }`,
    "an MCP tool that a handler enables": `
      import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
      const server = new McpServer({ name: "lettings", version: "1.0.0" });
      const offer = server.registerTool("make_offer", { description: "Make an offer." }, async () => ({}));
      offer.disable();
      server.registerTool("sign_in", { description: "Sign in." }, async () => {
        offer.enable(); // <- fault
        return {};
      });`,
  });

  testValidCases({
    "an MCP tool that is disabled at start-up": `
      import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
      const server = new McpServer({ name: "lettings", version: "1.0.0" });
      const offer = server.registerTool("make_offer", { description: "Make an offer." }, async () => ({}));
      if (process.env.READ_ONLY) offer.disable();
    `,
    "tools that are loaded before the loop": `
      export class Session {
        private readonly active = [FIND];
        load(name: string) { this.active.push(TOOLS.find((each) => each.name === name)!); }
        async run(messages) {
          this.load("book_viewing");
          while (true) await anthropic.messages.create({ tools: this.active, messages });
        }
      }`,
  });
});
