import * as fc from "fast-check";
import type { Files } from "../../../rules/test/support/project.ts";

/** One way in which tools get into a list. */
interface Part {
  kind: "inline" | "constant" | "imported" | "spread" | "conditional" | "branches" | "function" | "runtime";
  /** Two names that no other part has. */
  names: [string, string];
  index: number;
}

const partsArbitrary = fc
  .array(
    fc.constantFrom<Part["kind"]>(
      "inline",
      "inline",
      "constant",
      "imported",
      "spread",
      "conditional",
      "branches",
      "function",
      "runtime",
    ),
    {
      minLength: 1,
      maxLength: 4,
    },
  )
  .chain((kinds) => fc.nat(kinds.length).map((index) => kinds.toSpliced(index, 0, "inline", "constant")))
  .map((kinds) => kinds.map((kind, index): Part => ({ kind, index, names: [`tool${index}a`, `tool${index}b`] })));

/** How one SDK writes a tool, an element of a list, and a list. */
interface Dialect {
  imports: string;
  define(name: string): string;
  createElement(name: string, value: string): string;
  createList(elements: string[]): string;
  createRequest(tools: string): string;
}

const ANTHROPIC: Dialect = {
  imports: 'import Anthropic from "@anthropic-ai/sdk";',
  define: (name) => `{ name: "${name}", description: "Runs.", input_schema: { type: "object" } }`,
  createElement: (_, value) => value,
  createList: (elements) => `[${elements.join(", ")}]`,
  createRequest: (tools) =>
    `new Anthropic({ apiKey: "test", fetch: host.fetch }).messages.create({ model: "claude-opus-5", max_tokens: 9, messages: [], tools: ${tools} })`,
};

const AI_SDK: Dialect = {
  imports: 'import { generateText, tool } from "ai";\nimport { z } from "zod";',
  define: () => 'tool({ description: "Runs.", inputSchema: z.object({}) })',
  createElement: (name, value) => `${name}: ${value}`,
  createList: (elements) => `{ ${elements.join(", ")} }`,
  createRequest: (tools) => `generateText({ model: host.model, prompt: "Hello", tools: ${tools} })`,
};

function createAgent(parts: Part[], dialect: Dialect, usesVariable: boolean): Files {
  const { imports, define, createElement, createList, createRequest } = dialect;
  const listTools = (names: string[]): string => createList(names.map((name) => createElement(name, define(name))));
  const [locals, exports, importedNames]: [string[], string[], string[]] = [[], [], []];
  const addExport = (name: string, value: string): string => (
    exports.push(`export const ${name} = ${value};`),
    importedNames.push(name),
    name
  );
  const elements = parts.map(({ kind, names, index }) => {
    const [name] = names;
    if (kind === "inline") return createElement(name, define(name));
    if (kind === "constant") return (locals.push(`const ${name} = ${define(name)};`), createElement(name, name));
    if (kind === "imported") return createElement(name, addExport(name, define(name)));
    if (kind === "spread") return `...${addExport(`group${index}`, listTools(names))}`;
    if (kind === "function") return `...${addExport(`createGroup${index}`, `() => (${listTools(names)})`)}()`;
    if (kind === "runtime") return `...host.load${dialect === AI_SDK ? "Record" : "Array"}("remote${index}")`;
    return `...(host.isOn ? ${listTools([name])} : ${listTools(kind === "branches" ? names.slice(1) : [])})`;
  });
  const list = createList(elements);
  const body = usesVariable
    ? `const tools = ${list};\n  await ${createRequest("tools")};`
    : `await ${createRequest(list)};`;
  return {
    "groups.js": [imports, ...exports].join("\n"),
    "main.js": `${imports}\nimport { ${importedNames.join(", ")} } from "./groups.js";\n${locals.join("\n")}\nexport async function run(host) {\n  ${body}\n}\n`,
  };
}

function createServer(parts: Part[]): Files {
  const register = (name: string): string =>
    `server.registerTool("${name}", { description: "Runs." }, () => ({ content: [] }));`;
  const [locals, exports, importedNames]: [string[], string[], string[]] = [[], [], []];
  const statements = parts.map(({ kind, names, index }) => {
    const registrar = `function addGroup${index}(server) {\n  ${names.map(register).join("\n  ")}\n}`;
    if (kind === "inline" || kind === "constant") return register(names[0]);
    if (kind === "conditional") return `if (host.isOn) ${register(names[0])}`;
    if (kind === "branches") return `if (host.isOn) { ${register(names[0])} } else { ${register(names[1])} }`;
    if (kind === "spread") {
      return `for (const name of ${JSON.stringify(names)}) server.registerTool(name, {}, () => ({ content: [] }));`;
    }
    if (kind === "runtime") {
      return `for (const { name } of host.loadArray("remote${index}")) server.registerTool(name, {}, () => ({ content: [] }));`;
    }
    if (kind === "function") locals.push(registrar);
    else {
      exports.push(`export ${registrar}`);
      importedNames.push(`addGroup${index}`);
    }
    return `addGroup${index}(server);`;
  });
  return {
    "groups.js": [...exports, "export {};"].join("\n"),
    "main.js": `import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { ${importedNames.join(", ")} } from "./groups.js";
${locals.join("\n")}
export async function run(host) {
  const server = new McpServer({ name: "test", version: "1.0.0" });
  ${statements.join("\n  ")}
  await host.listTools(server);
}
`,
  };
}

/** A project whose `main.js` exports `run(host)`, which sends one list of tools. */
export const projectArbitrary: fc.Arbitrary<Files> = fc.oneof(
  fc.tuple(partsArbitrary, fc.boolean()).map(([parts, usesVariable]) => createAgent(parts, ANTHROPIC, usesVariable)),
  fc.tuple(partsArbitrary, fc.boolean()).map(([parts, usesVariable]) => createAgent(parts, AI_SDK, usesVariable)),
  partsArbitrary.map(createServer),
);
