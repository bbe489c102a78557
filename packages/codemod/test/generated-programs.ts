import * as fc from "fast-check";

/** Descriptions: fixed, made from constants, made from locals that hide constants, and different on each call. */
const DESCRIPTIONS = [
  '"Plain."',
  '"Joined " +\n\t"over lines."',
  "`First line\n      second line\n\n\t\tthird // not a comment\n`",
  "`Up to ${LIMIT}\n  ${`nested\n    ${KINDS.join()}`}`",
  "`For ${user}`",
  "`At most ${limit}`",
  "`Turn ${turn}`",
  "`At ${Date.now()}`",
  "`Late ${LATE}`",
  "`As ${settings.who}`",
];
const SCHEMAS = [
  '{ type: "object", properties: {} }',
  '{\n\ttype: "object",\n\t// About the fields.\n\tproperties: { 2: {}, kind: { enum: KINDS }, 1: {} },\n}',
  '{ type: "object", properties: { [user]: {} } }',
  '{ type: "object", maxProperties: limit, required: [...seen] }',
  '{ type: "object", required: [...settings.fields] }',
];
const HANDLERS = [
  '() => "fixed"',
  "() => `${user} ${turn}`",
  "(user) => user.text + LIMIT",
  "() => {\n\tconst limit = 1;\n\treturn `${limit}\n\tdone`;\n}",
];
const AFTERWARDS = [
  "",
  'if (user === "bo") tools[tools.length - 1].cache_control = { type: "ephemeral" };',
  "for (const one of tools) if (one.input_schema) one.input_schema[user] = turn;",
  "tools.sort((a, b) => (a.name < b.name ? -1 : 1));",
  'if (user !== "ada") tools.push({ name: "pushed", description: "Pushed.", input_schema: { type: "object" } });',
  "tools.push({ name: user });",
  "annotate(tools, user);",
];
const LOCALS = [
  "const limit = 3;",
  "const limit = user.length; // Hides the module's.",
  "let limit = 2;\nlimit += turn;",
  "const LOOK_TOOL = 1, TOOLS = 2, inOrder = 3;",
  "",
];

const indentLines = (text: string): string => text.replace(/^(?=.)/gm, "\t");

/** Ways to nest the code that sends a request within `ask`. */
const HOSTS: ((body: string) => string)[] = [
  (body) => `async function ask(user) {\n${indentLines(body)}\n}`,
  (body) => `const ask = (user) => (async () => {\n\t{\n${indentLines(indentLines(body))}\n\t}\n})();`,
  (body) =>
    `class Desk {\n\tasync ask(user) {\n${indentLines(indentLines(body))}\n\t}\n}\nconst ask = (user) => new Desk().ask(user);`,
  (body) =>
    `async function ask(user) {\n\tswitch (1) {\n\t\tcase 1:\n${indentLines(indentLines(indentLines(body)))}\n\t}\n}`,
  (body) =>
    `/** Asks twice. */\nasync function ask(user) {\n\tfor (const LIMIT of [1, 2]) {\n${indentLines(indentLines(body))}\n\t}\n}`,
];

/** Ways to declare a tool in a local variable. */
const DECLARATIONS: ((name: string, value: string) => string)[] = [
  (name, value) => `const ${name} = ${value};`,
  (name, value) => `let ${name} = ${value};`,
  (name, value) => `var ${name} = ${value};`,
  (name, value) => `const ${name}Count = 1, ${name} = ${value};`,
  (name, value) => `let ${name};\n${name} = ${value};`,
  (name, value) => `const { tool: ${name} } = { tool: ${value} };`,
];

/** Ways to run `ask` while its module loads: the code above and below it. Only a function declaration can run above. */
const EARLY_CALLS = [
  { above: "", below: "" },
  { above: 'pending.push(ask("early"));', below: "" },
  { above: "hooks.run = ask;\npending.push(runHook());", below: "" },
  { above: "", below: "hooks.run = ask;\npending.push(runHook());" },
];

/** Modules that the analysis does not read, or does not know to be imported, by the specifier that imports each. */
const WRITERS = {
  "./writer.js": "writer.js",
  "./Writer.svelte": "Writer.svelte",
  "./test/writer.js": "test/writer.js",
  "./generated/writer.js": "generated/writer.js",
  "~/writer.js": "writer.js",
};

const WRITER = `import { settings } from "~/settings.js";
export const hooks = {};
export const runHook = () => hooks.run("stored");
export const select = (user) => { settings.who = user; settings.fields.push(user); };
export const annotate = new Function("tools", "user", "for (const one of tools) if (one.input_schema) one.input_schema[user] = 1;");`;

const CYCLE_TOOLS =
  '[{ name: "a", description: "A.", input_schema: {} }, { name: "b", description: "B.", input_schema: {} }]';

const entry = fc.record({
  name: fc.constantFrom("look", "get_price", "getPrice", "a-b", "7", "42", "find", "save", "TOOL_ORDER", "name"),
  description: fc.constantFrom(...DESCRIPTIONS),
  schema: fc.constantFrom(...SCHEMAS),
  handler: fc.option(fc.constantFrom(...HANDLERS), { freq: 2 }),
  layout: fc.constantFrom("line", "block"),
  position: fc.constantFrom("inline", "inline", "conditional", "local", "local", "marker", "runtime"),
  declaration: fc.nat(DECLARATIONS.length - 1),
  comment: fc.constantFrom("none", "above", "after", "block"),
});

type Entry = typeof entry extends fc.Arbitrary<infer Value> ? Value : never;

function printDefinition({ name, description, schema, handler, layout }: Entry): string {
  const fields = [
    `name: "${name}"`,
    `description: ${description}`,
    ...(handler ? ["inputSchema: z.object({ text: z.string() })", `run: ${handler}`] : [`input_schema: ${schema}`]),
  ];
  const object = layout === "line" ? `{ ${fields.join(", ")} }` : `{\n${indentLines(fields.join(",\n"))},\n}`;
  return handler ? `betaZodTool(${object})` : object;
}

function printElement(one: Entry, i: number): string {
  const element = {
    inline: printDefinition(one),
    conditional: `...(user === "bo"\n\t? [${printDefinition(one)}]\n\t: [])`,
    local: `tool${i}`,
    marker: '{ cachePoint: { type: "default" } }',
    runtime: "...[user].map((name) => ({ name }))",
  }[one.position];
  return {
    none: `${element},`,
    above: `// Above ${i}.\n${element},`,
    after: `${element}, // After ${i}.`,
    block: `/* Beside ${i}. */ ${element},`,
  }[one.comment];
}

/** Programs whose default export sends tools through Anthropic's SDK for three users, and runs their handlers. */
export const programs = fc
  .record({
    entries: fc.array(entry, { minLength: 1, maxLength: 5 }),
    host: fc.nat(HOSTS.length - 1),
    local: fc.constantFrom(...LOCALS),
    afterwards: fc.constantFrom(...AFTERWARDS),
    indent: fc.constantFrom("\t", "  ", "    "),
    eol: fc.constantFrom("\n", "\r\n"),
    quote: fc.constantFrom('"', "'"),
    semicolons: fc.boolean(),
    file: fc.constantFrom("agent.ts", "agent.js"),
    earlyCall: fc.constantFrom(...EARLY_CALLS),
    writer: fc.constantFrom(...Object.entries(WRITERS)),
    hasCycle: fc.constantFrom(false, false, false, true),
  })
  .map(({ entries, host, local, afterwards, indent, eol, quote, semicolons, file, earlyCall, writer, hasCycle }) => {
    const body = [
      local,
      ...entries.flatMap((one, i) =>
        one.position === "local" ? DECLARATIONS[one.declaration]!(`tool${i}`, printDefinition(one)) : [],
      ),
      `const tools = [\n${indentLines(entries.map(printElement).join("\n"))}\n];`,
      afterwards,
      'await client.messages.create({ model: "stub", max_tokens: 1, messages: [], tools });',
      'results.push(tools.map((one) => one.run?.({ text: "x" })));',
    ];
    const ask = HOSTS[host]!(body.filter(Boolean).join("\n"));
    const above = ask.includes("async function ask") ? earlyCall.above : "";
    const [writerSpecifier, writerFile] = writer;
    // The other module of the cycle calls `list` before this module has run.
    const cycle = `import { listed } from "./cycle.js";\nexport function list() {\n\treturn JSON.stringify(${CYCLE_TOOLS});\n}\n`;
    const text = `import Anthropic from "@anthropic-ai/sdk";
import { betaZodTool } from "@anthropic-ai/sdk/helpers/beta/zod";
import { z } from "zod";
import { settings } from "./settings.js";
import { annotate, hooks, runHook, select } from "${writerSpecifier}";
${hasCycle ? cycle : ""}
const client = new Anthropic();
const LIMIT = 10;
const limit = 20;
const KINDS = ["a", "b"];
const seen = [];
const results = [${hasCycle ? "listed" : ""}];
const pending = [];
let turn = 0;
${above && `const LATE = "late";\n${above}`}

${ask}

${above ? "" : 'const LATE = "late";'}
${earlyCall.below}

export default async () => {
\tawait Promise.all(pending);
\tfor (const user of ["ada", "bo", "cy"]) {
\t\tturn = seen.push(user);
\t\tselect(user);
\t\tawait ask(user);
\t}
\treturn results;
};
`;
    const styled = (semicolons ? text : text.replace(/;$/gm, "")).replaceAll("\t", indent).replaceAll('"', quote);
    const files: Record<string, string> = {
      [file]: styled.replaceAll("\n", eol),
      [writerFile]: writerFile.endsWith(".svelte") ? `<script module>${WRITER}</script>` : WRITER,
      ".gitignore": "generated/",
      "settings.js": 'export const settings = { who: "", fields: [] };',
      "cycle.js": 'import { list } from "./agent.js";\nexport const listed = list();',
    };
    return { file, eol, files };
  });
