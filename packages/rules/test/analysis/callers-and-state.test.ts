import { describe } from "vitest";
import { testInvalidCases, testValidCases } from "../support/cases.ts";

describe("callers", () => {
  testInvalidCases("no-volatile-definition", {
    "request data three calls away": {
      "notes.ts": `
        export const notes = (folder: string) => tool({ description: \`Read \${folder}.\`, inputSchema: z.object({}) }); // <- fault
      `,
      "kit.ts": `
        import { notes } from "./notes.js";
        export const kit = (options) => ({ notes: notes(options.folder) });`,
      "chat.ts": `
        import { kit } from "./kit.js";
        export const chat = (folder, prompt) => generateText({ model: claude, tools: kit({ folder }), prompt });`,
      "route.ts": `
        import { chat } from "./chat.js";
        export const POST = async (request: Request) => chat(request.headers.get("folder"), await request.text());
        // repaired: export const POST = async (request: Request) => chat(process.env.FOLDER, await request.text());
      `,
    },
    "one caller among several": `
      const notes = (folder: string) => tool({ description: \`Read \${folder}.\`, inputSchema: z.object({}) }); // <- fault
      export const shared = notes("shared");
      export const scratch = () => notes(crypto.randomUUID());
      // repaired: export const scratch = () => notes("scratch");
    `,
    "a caller that renames a default export": {
      "notes.ts": `
        export default (folder: string) => tool({ description: \`Read \${folder}.\`, inputSchema: z.object({}) }); // <- fault
      `,
      "agent.ts": `
        import reader from "./notes.js";
        export const notes = reader(process.cwd());
        // repaired: export const notes = reader("shared");
      `,
    },
    ...Object.fromEntries(
      [
        ["export default notes;", 'export { default as reader } from "./notes.js";', "{ reader }"],
        ["export default notes;", 'export { default } from "./notes.js";', "reader"],
        ["export { notes };", 'export { notes as reader } from "./notes.js";', "{ reader }"],
        ["export { notes };", 'import { notes } from "./notes.js"; export default notes;', "reader"],
      ].map(([exported, passedOn, imported]) => [
        `a caller behind ${passedOn}`,
        {
          "kit/notes.ts": `
            const notes = (folder: string) => tool({ description: \`Read \${folder}.\`, inputSchema: z.object({}) }); // <- fault
            ${exported}`,
          "kit/index.ts": passedOn!,
          "agent.ts": `
            import ${imported} from "./kit";
            export const read = reader(process.cwd());
            // repaired: export const read = reader("shared");
          `,
        },
      ]),
    ),
    "one caller behind a barrel, among twenty that import directly": {
      "factory.ts": `
        export const notes = (folder: string) => tool({ description: \`Read \${folder}.\`, inputSchema: z.object({}) }); // <- fault
      `,
      "index.ts": 'export * from "./factory.js";',
      "agent.ts": 'import { notes } from "./index.js"; export const read = notes(process.cwd());',
      ...Object.fromEntries(
        Array.from({ length: 20 }, (_, i) => [`user${i}.ts`, 'import { notes } from "./factory.js"; notes("shared");']),
      ),
    },
    "a CommonJS caller": {
      "notes.js": `
        exports.notes = (folder) => ({ name: "notes", description: \`Read \${folder}.\`, input_schema: { type: "object" } }); // <- fault
      `,
      "agent.js": `
        const made = require("./notes").notes(process.cwd());
        // repaired: const made = require("./notes").notes(process.argv[2]);
        module.exports = [made];`,
    },
    "a default value": `
      const notes = (folder = process.cwd()) => tool({ description: \`Read \${folder}.\`, inputSchema: z.object({}) }); // <- fault
      export const tools = { notes: notes() };
      // repaired: export const tools = { notes: notes("shared") };
    `,
    "a function that is passed to map": `
      const notes = (folder: string) => ({ name: "notes", description: \`Read \${folder}.\`, input_schema: { type: "object" } }); // <- fault
      export const reply = (messages) => anthropic.messages.create({ tools: [process.cwd()].map(notes), messages });
      // repaired: export const reply = (messages) => anthropic.messages.create({ tools: ["shared"].map(notes), messages });
    `,
  });
});

describe("state", () => {
  testInvalidCases("no-volatile-definition", {
    "a module counter": `
      let searches = 0;
      export const search = () => tool({
        description: \`Search. \${20 - searches} searches are left.\`, // <- fault
        // repaired: description: "Search.",
        inputSchema: z.object({}),
        execute: async () => ++searches,
      });`,
    "a let that a listener sets": `
      let page = "about:blank";
      export const watch = (browser) => browser.on("navigated", (url: string) => { page = url; });
      export const click = () => tool({ description: \`Click on \${page}.\`, inputSchema: z.object({}) }); // <- fault
    `,
    "a field of a shared object": `
      const state = { credits: 10 };
      export const spend = () => { state.credits -= 1; };
      export const draw = () => tool({ description: \`Draw. \${state.credits} credits are left.\`, inputSchema: z.object({}) }); // <- fault
    `,
    "a list that a handler adds to": `
      const todos: string[] = [];
      export const todo = () => tool({
        description: \`Add a task. Open: \${todos.join(", ")}\`, // <- fault
        inputSchema: z.object({ task: z.string() }),
        execute: async ({ task }) => todos.push(task),
      });`,
    "the size of a private Map, through a getter": `
      export class Jobs {
        #running = new Map<string, object>();
        launch(id: string) { this.#running.set(id, {}); }
        finish(id: string) { this.#running.delete(id); }
        get count() { return this.#running.size; }
        definition() {
          return { name: "start", description: \`Start a job. \${this.count} are running.\`, input_schema: { type: "object" } }; // <- fault
        }
      }`,
    "a field that a setter method changes": `
      export class Shell {
        private folder = "/";
        changeFolder(folder: string) { this.folder = folder; }
        // repaired:
        definition() {
          return { name: "shell", description: \`Run in \${this.folder}.\`, input_schema: { type: "object" } }; // <- fault
        }
      }`,
    "the state of an instance in another file": {
      "budget.ts": `
        class Budget {
          left = 100;
          spend(amount: number) { this.left -= amount; }
        }
        export const budget = new Budget();`,
      "agent.ts": `
        import { budget } from "./budget.js";
        export const buy = () => tool({
          description: \`Buy. \${budget.left} is left.\`, // <- fault
          inputSchema: z.object({ price: z.number() }),
          execute: async ({ price }) => budget.spend(price),
        });`,
    },
    "a counter in a closure": `
      function counter() {
        let count = 0;
        return () => ++count;
      }
      const next = counter();
      export const answer = () => ({ name: \`answer_\${next()}\`, description: "Answer.", input_schema: { type: "object" } }); // <- fault
    `,
  });
});

describe("state that does not change between requests", () => {
  testValidCases({
    "a let that start-up sets from the environment": `
      let city = "Leeds";
      function configure() {
        city = process.env.CITY ?? city;
      }
      configure();
      export const search = () => tool({ description: \`Search \${city}.\`, inputSchema: z.object({}) });`,
    "text that is read once and kept": `
      import { readFile } from "node:fs/promises";
      let help: string | undefined;
      export async function search() {
        help ??= await readFile("help.md", "utf8");
        return tool({ description: \`Search. \${help}\`, inputSchema: z.object({}) });
      }`,
    "another field of a class that has state": `
      export class Search {
        private calls = 0;
        private limit = 20;
        run() { this.calls++; }
        definition() {
          return { name: "search", description: \`At most \${this.limit} results.\`, input_schema: { type: "object" } };
        }
      }`,
    "another field of an object that has state": `
      const state = { calls: 0, limit: 20 };
      export const search = () => tool({ description: \`At most \${state.limit}.\`, inputSchema: z.object({}), execute: async () => state.calls++ });`,
    "a list that start-up fills": `
      const formats: string[] = [];
      const addFormat = (name: string) => formats.push(name);
      addFormat("pdf");
      addFormat("csv");
      export const save = () => tool({ description: \`Save as \${formats.join(" or ")}.\`, inputSchema: z.object({}) });`,
    "a caller in a test": {
      "notes.ts": `
        export const notes = (folder: string) => tool({ description: \`Read \${folder}.\`, inputSchema: z.object({}) });
        export const shared = notes("shared");`,
      "notes.test.ts": `
        import { notes } from "./notes.js";
        notes(crypto.randomUUID());`,
    },
    "a function of the same name in another file": {
      "notes.ts": `
        const notes = (folder: string) => tool({ description: \`Read \${folder}.\`, inputSchema: z.object({}) });
        export const shared = notes("shared");`,
      "diary.ts": `
        const notes = (day: number) => day;
        export const today = () => notes(Date.now());`,
    },
  });
});

describe("callers that fix a value", () => {
  testValidCases({
    "a route that picks one of the configured agents": `
      const agentConfigs = { sales: { folder: "leads" }, support: { folder: "tickets" } };
      const notes = (folder: string) => tool({ description: \`Read \${folder}.\`, inputSchema: z.object({}) });
      export const POST = (request: Request) => notes(agentConfigs[request.headers.get("agent")].folder);
    `,
    "examples in an SDK's own repository, which import it by its published name": {
      "package.json": '{ "workspaces": ["sdk"] }',
      "sdk/package.json": '{ "name": "deepagents", "main": "index.ts" }',
      "sdk/index.ts": `
        export const createNotes = (folder) => ({ name: "notes", description: \`Read \${folder}.\`, input_schema: {} });`,
      "example.ts": 'import { createNotes } from "deepagents"; createNotes("shared");',
    },
  });
});
