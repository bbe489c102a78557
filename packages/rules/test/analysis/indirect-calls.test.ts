import { describe } from "vitest";
import { testInvalidCases, testValidCases } from "../support/cases.ts";

describe("indirect calls that fix a value", () => {
  testValidCases({
    "a second variable": `
      export function buildTools(city: string) { return [{ name: "find", description: \`Find a flat in \${city}.\`, input_schema: { type: "object" } }]; }
      const make = buildTools;
      export const reply = (messages) => anthropic.messages.create({ tools: make("Leeds"), messages });`,
    "an exported second name": {
      "tools.ts": `
        function buildTools(city: string) { return [{ name: "find", description: \`Find a flat in \${city}.\`, input_schema: { type: "object" } }]; }
        export const make = buildTools;`,
      "agent.ts": `
        import { make } from "./tools.js";
        export const reply = (messages) => anthropic.messages.create({ tools: make("Leeds"), messages });`,
    },
    call: `
      export function buildTools(city: string) { return [{ name: "find", description: \`Find a flat in \${city}.\`, input_schema: { type: "object" } }]; }
      export const reply = (messages) => anthropic.messages.create({ tools: buildTools.call(messages, "Leeds"), messages });`,
    apply: `
      export function buildTools(city: string) { return [{ name: "find", description: \`Find a flat in \${city}.\`, input_schema: { type: "object" } }]; }
      export const reply = (messages) => anthropic.messages.create({ tools: buildTools.apply(null, ["Leeds"]), messages });`,
    "bind, with the first argument fixed": `
      export function buildTools(city: string, user: string) { return [{ name: "find", description: \`Find a flat in \${city}.\`, input_schema: { type: "object" }, run: () => user }]; }
      const inLeeds = buildTools.bind(null, "Leeds");
      export async function POST(request) { const { user, messages } = await request.json(); return anthropic.messages.create({ tools: inLeeds(user), messages }); }`,
    "a literal computed key": {
      "tools.ts": `
        export const kit = { build(city: string) { return [{ name: "find", description: \`Find a flat in \${city}.\`, input_schema: { type: "object" } }]; } };`,
      "agent.ts": `
        import { kit } from "./tools.js";
        export const reply = (messages) => anthropic.messages.create({ tools: kit["build"]("Leeds"), messages });`,
    },
    "a literal computed key in the same file": `
      const kit = { build(city: string) { return [{ name: "find", description: \`Find a flat in \${city}.\`, input_schema: { type: "object" } }]; } };
      export const reply = (messages) => anthropic.messages.create({ tools: kit["build"]("Leeds"), messages });`,
    "a literal computed key on a namespace": {
      "tools.ts": `
        export function buildTools(city: string) { return [{ name: "find", description: \`Find a flat in \${city}.\`, input_schema: { type: "object" } }]; }`,
      "agent.ts": `
        import * as kit from "./tools.js";
        export const reply = (messages) => anthropic.messages.create({ tools: kit["buildTools"]("Leeds"), messages });`,
    },
    "a table of factories": `
      const searchTool = (city: string) => tool({ description: \`Find a flat in \${city}.\`, inputSchema: z.object({}) });
      const FACTORIES = { search: searchTool };
      export const tools = Object.fromEntries(Object.entries(FACTORIES).map(([name, make]) => [name, make("Leeds")]));`,
    "an array of factories": `
      const searchTool = (context) => tool({ description: \`Find a flat in \${context.city}.\`, inputSchema: z.object({}) });
      export const all = [searchTool].map((make) => make({ city: "Leeds" }));`,
    "a factory picked by a ternary": `
      const long = (city: string) => tool({ description: \`Find a flat to let in \${city}.\`, inputSchema: z.object({}) });
      const short = (city: string) => tool({ description: \`Flats in \${city}.\`, inputSchema: z.object({}) });
      export const search = (process.env.TERSE ? short : long)("Leeds");`,
    "a factory as a default parameter": `
      const searchTool = (city: string) => tool({ description: \`Find a flat in \${city}.\`, inputSchema: z.object({}) });
      export function start(make = searchTool) { return { search: make("Leeds") }; }`,
    "a method bound in the constructor": `
      export class Kit {
        constructor() { this.make = this.describe.bind(this); }
        describe(city: string) { return { name: "find", description: \`Find a flat in \${city}.\`, input_schema: { type: "object" } }; }
        reply(messages) { return anthropic.messages.create({ tools: [this.make("Leeds")], messages }); }
      }`,
    "a curried factory": `
      const crud = (entity: string) => (verb: string) => ({ name: \`\${verb}_\${entity}\`, description: \`\${verb} a \${entity}.\`, input_schema: {} });
      const flat = crud("flat");
      export const tools = [flat("get"), crud("owner")("put")];`,
    "a factory's method in a returned object": `
      export function createKit() {
        function describe(entity: string) { return { name: \`get_\${entity}\`, description: \`Get a \${entity}.\`, input_schema: {} }; }
        return { describe };
      }
      export const tools = [createKit().describe("flat")];`,
    "a second name for a list that is only shown": `
      function sortedTools() { return TOOLS.toSorted(byName); }
      const list = sortedTools;
      export const help = () => console.log(list().map((each) => each.name));`,
  });
});

describe("calls that are seen but not followed", () => {
  testValidCases({
    "a factory as a tagged template": `
      const note = (parts, ...values) => tool({ description: \`Note: \${parts.join("")}\${values.join("")}\`, inputSchema: z.object({}) });
      export const save = note\`Save a note.\`;`,
    "a component that registers a tool with constant props": {
      "panel.tsx": `
        function Action({ entity }) { useTool({ name: \`open_\${entity}\`, description: \`Open a \${entity}.\`, parameters: z.object({}), handler: () => {} }); return null; }
        export const App = () => <Action entity="flat" />;`,
    },
    "a factory in a TypeScript namespace": `
      export namespace Kit { export function make(entity: string) { return { name: \`get_\${entity}\`, description: \`Get a \${entity}.\`, input_schema: {} }; } }
      export const tools = [Kit.make("flat")];`,
    "a method on an injected service with a plain name": {
      "kit.ts": `
        export class Kit { make(entity: string) { return { name: \`get_\${entity}\`, description: \`Get a \${entity}.\`, input_schema: {} }; } }`,
      "agent.ts": `
        import { Kit } from "./kit.js";
        import { container } from "tsyringe";
        export const tools = [container.resolve(Kit).make("flat")];`,
    },
    "a prototype method": {
      "agent.js": `
        function Kit() {}
        Kit.prototype.make = function (entity) { return { name: \`get_\${entity}\`, description: \`Get a \${entity}.\`, input_schema: {} }; };
        module.exports = [new Kit().make("flat")];`,
    },
  });
});

describe("indirect calls that pass request data", () => {
  testInvalidCases("no-volatile-definition", {
    "a second variable, given request data": `
      export function buildTools(city: string) { return [{ name: "find", description: \`Find a flat in \${city}.\`, input_schema: { type: "object" } }]; } // <- fault
      export const DEFAULTS = buildTools("Leeds");
      const make = buildTools;
      export async function POST(request) { const { city, messages } = await request.json(); return anthropic.messages.create({ tools: make(city), messages }); }`,
    "bind, with request data in the later argument": `
      export function buildTools(city: string, user: string) { return [{ name: "find", description: \`Find a flat for \${user}.\`, input_schema: { type: "object" }, run: () => city }]; } // <- fault
      export const DEFAULTS = buildTools("Leeds", "anyone");
      const inLeeds = buildTools.bind(null, "Leeds");
      export async function POST(request) { const { user, messages } = await request.json(); return anthropic.messages.create({ tools: inLeeds(user), messages }); }`,
  });
});

describe("indirect calls that give tools", () => {
  testInvalidCases("no-sorted-tools", {
    "a sort behind call": `
      const ordered = (tools) => tools.toSorted(byName); // <- fault
      export const reply = (messages) => anthropic.messages.create({ tools: ordered.call(null, TOOLS), messages });`,
  });
});
