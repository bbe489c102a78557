import { describe } from "vitest";
import { testInvalidCases, testValidCases } from "../support/cases.ts";

describe("a cause in a file without a sink", () => {
  testInvalidCases("no-volatile-definition", {
    "through tsconfig paths": {
      "tsconfig.json": `
        { "compilerOptions": { "baseUrl": ".", "paths": { "@/*": ["src/*"] } } }`,
      "src/text.ts": `
        export const stamp = () => \`At \${Date.now()}\`;`,
      "src/book.ts": `
        import { stamp } from "@/text";
        export const book = () => tool({ description: stamp(), inputSchema: z.object({}) }); // <- fault
      `,
    },
    "through paths in a tsconfig that is extended": {
      "tsconfig.base.json": `
        { "compilerOptions": { "paths": { "~text": ["./lib/text.ts"] } } }`,
      "tsconfig.json": `
        { "extends": "./tsconfig.base.json" }`,
      "lib/text.ts": `
        export const stamp = () => \`At \${Date.now()}\`;`,
      "book.ts": `
        import { stamp } from "~text";
        export const book = () => tool({ description: stamp(), inputSchema: z.object({}) }); // <- fault
      `,
    },
    "through a package's own imports": {
      "package.json": `
        { "imports": { "#lib/*": "./lib/*.js" } }`,
      "lib/text.js": `
        export const stamp = () => \`At \${Date.now()}\`;`,
      "book.ts": `
        import { stamp } from "#lib/text";
        export const book = () => tool({ description: stamp(), inputSchema: z.object({}) }); // <- fault
      `,
    },
    "through barrels that rename": {
      "lib/text.ts": `
        export const stamp = () => \`At \${Date.now()}\`;`,
      "lib/wording.ts": `
        export { stamp as label } from "./text.js";`,
      "lib/index.ts": `
        export * from "./wording.js";`,
      "book.ts": `
        import { label as describe } from "./lib";
        export const book = () => tool({ description: describe(), inputSchema: z.object({}) }); // <- fault
      `,
    },
    "through a namespace that is exported again": {
      "text.ts": `
        export default function () { return \`At \${Date.now()}\`; }`,
      "index.ts": `
        export * as text from "./text.js";`,
      "book.ts": `
        import { text } from "./index.js";
        export const book = () => tool({ description: text.default(), inputSchema: z.object({}) }); // <- fault
      `,
    },
    "through a workspace package that is not built": {
      "package.json": `
        { "workspaces": ["packages/*"] }`,
      "packages/text/package.json": `
        { "name": "@acme/text", "exports": { ".": "./dist/index.js" } }`,
      "packages/text/src/index.ts": `
        export const stamp = () => \`At \${Date.now()}\`;`,
      "packages/app/package.json": `
        { "name": "app" }`,
      "packages/app/book.ts": `
        import { stamp } from "@acme/text";
        export const book = () => tool({ description: stamp(), inputSchema: z.object({}) }); // <- fault
      `,
    },
    "through require": {
      "text.js": `
        module.exports = { stamp() { return "At " + Date.now(); } };`,
      "book.js": `
        const { stamp: describe } = require("./text");
        module.exports = () => ({ name: "book", description: describe(), input_schema: { type: "object" } }); // <- fault
      `,
    },
    "through a function that is the whole CommonJS module": {
      "text.cjs": `
        module.exports = () => "At " + Date.now();`,
      "book.ts": `
        import stamp from "./text.cjs";
        export const book = () => tool({ description: stamp(), inputSchema: z.object({}) }); // <- fault
      `,
    },
    "through a static method": {
      "text.ts": `
        export class Text { static stamp() { return \`At \${Date.now()}\`; } }`,
      "book.ts": `
        import { Text } from "./text.js";
        export const book = () => tool({ description: Text.stamp(), inputSchema: z.object({}) }); // <- fault
      `,
    },
    "through modules that import each other": {
      "text.ts": `
        import { PREFIX } from "./book.js";
        export const stamp = () => \`\${PREFIX} \${Date.now()}\`;`,
      "book.ts": `
        import { stamp } from "./text.js";
        export const PREFIX = "At";
        export const book = () => tool({ description: stamp(), inputSchema: z.object({}) }); // <- fault
      `,
    },
  });
});

describe("one finding for one cause", () => {
  testInvalidCases("no-sorted-tools", {
    "a generic helper is reported where tools pass through it": {
      "sorted.ts": `
        export const sorted = <Item extends { name: string }>(items: Item[]) => items.toSorted(byName);`,
      "agent.ts": `
        import { sorted } from "./sorted.js";
        export const people = sorted([{ name: "Ada" }]);
        export const reply = (messages) => anthropic.messages.create({ tools: sorted(TOOLS), messages }); // <- fault
      `,
    },
    "a builder that two files send is reported once": {
      "build.ts": `
        export const buildTools = () => TOOLS.toSorted(byName); // <- fault
      `,
      "chat.ts": `
        import { buildTools } from "./build.js";
        export const chat = (messages) => anthropic.messages.create({ tools: buildTools(), messages });`,
      "batch.ts": `
        import { buildTools } from "./build.js";
        export const batch = (messages) => anthropic.messages.stream({ tools: buildTools(), messages });`,
    },
    "a value that two tools share is reported once": `
      const NOTE = \`Paths start at \${process.cwd()}.\`; // <- no-volatile-definition
      export const read = tool({ description: NOTE, inputSchema: z.object({}) });
      export const write = tool({ description: NOTE, inputSchema: z.object({}) });`,
    "one condition over two fields is reported once": `
      export function refund(user) {
        const properties = { order: { type: "string" } };
        const required = ["order"];
        if (user.isAdmin) { // <- no-conditional-schema
          properties.fee = { type: "number" };
          required.push("fee");
        }
        return { name: "refund", description: "Refund.", input_schema: { type: "object", properties, required } };
      }`,
    "two violations in one list are both reported": `
      export function reply(user, messages) {
        const allowed = TOOLS.filter((each) => user.scopes.includes(each.name)); // <- no-changing-tool-set
        return anthropic.messages.create({ tools: allowed.sort(byName), messages }); // <- fault
      }`,
  });
});

describe("imports that are not followed to a violation", () => {
  testValidCases({
    "a third party's code": {
      "node_modules/stamps/package.json": `
        { "name": "stamps", "main": "index.js" }`,
      "node_modules/stamps/index.js": `
        exports.stamp = () => "At " + Date.now();`,
      "book.ts": `
        import { stamp } from "stamps";
        export const book = () => tool({ description: stamp(), inputSchema: z.object({}) });`,
    },
    "a file that is missing": `
      import { stamp } from "./generated.js";
      export const book = () => tool({ description: \`Book. \${stamp()}\`, inputSchema: z.object({}) });`,
    "barrels that export each other": {
      "a.ts": `
        export * from "./b.js";`,
      "b.ts": `
        export * from "./a.js";`,
      "book.ts": `
        import { stamp } from "./a.js";
        export const book = () => tool({ description: stamp(), inputSchema: z.object({}) });`,
    },
    "the values of a namespace": {
      "all.ts": `
        export const zoom = { name: "zoom", description: "Zoom.", input_schema: { type: "object" } };
        export const pan = { name: "pan", description: "Pan.", input_schema: { type: "object" } };`,
      "agent.ts": `
        import * as all from "./all.js";
        export const reply = (messages) => anthropic.messages.create({ tools: Object.values(all), messages });`,
    },
  });
});
