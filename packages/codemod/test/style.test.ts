import { describe, expect, test } from "vitest";
import { agentSource, PRELUDE, rewriteFiles, rewriteAndCompare, toolSource } from "./support.ts";

const rewriteOne = async (text: string, name = "agent.js"): Promise<string> =>
  (await rewriteFiles({ [name]: text })).files[name]!;
const ASK = `export function ask(client) {\n  return client.messages.create({ model: "m", tools: [${toolSource("look")}] });\n}\n`;

describe("new constants go", () => {
  test.each([
    ["below a shebang", "#!/usr/bin/env node\n"],
    ["below a directive", '"use server";\n'],
    ["below a licence", "// Copyright 2027 Someone\n"],
    ["below a pragma", "// @ts-nocheck\n"],
    ["below a comment that a blank line follows", "// About this file.\n\n"],
  ])("%s", async (_, header) => {
    expect(await rewriteOne(header + ASK)).toMatch(new RegExp(`^${header.trimEnd()}\n\nconst LOOK_DESCRIPTION`));
  });

  test("above a function's own comment, and above its overloads", async () => {
    const overloads = "/** Asks. */\nexport function ask(client: any): unknown;\n";
    expect(await rewriteOne(overloads + ASK, "agent.ts")).toMatch(
      /^const LOOK_DESCRIPTION[^]*\n\n\/\*\* Asks\. \*\/\nexport function ask\(client: any\): unknown;\nexport/,
    );
  });

  test("where they do not run into the next line, in a file without semicolons", async () => {
    const { text } = await rewriteAndCompare(
      `${PRELUDE.replaceAll(";", "")}let sent\n;(() => {\n  sent = client.messages.create({ ...BASE, tools: [${toolSource("look")}] })\n})()\nexport default () => sent\n`,
    );
    expect(text).toContain("\n\n;(() => {");
  });
});

describe("names", () => {
  test.each([
    ["getHTTPStatus", "GET_HTTP_STATUS_TOOL"],
    ["files.read-all", "FILES_READ_ALL_TOOL"],
    ["search_tool", "SEARCH_TOOL"],
    ["2fa", "TOOL_2FA"],
    ["größe", "GRÖSSE_TOOL"],
    ["検索", "検索_TOOL"],
    ["?!", "ASK_TOOL"],
  ])("%s gives %s", async (name, constant) => {
    expect((await rewriteAndCompare(agentSource({ tools: `[${toolSource(name)}]` }))).text).toContain(
      `tools: [${constant}]`,
    );
  });

  test.each([
    ["tools.list_files", "LIST_FILES_TOOL"],
    ['tools["list-files"]', "LIST_FILES_TOOL"],
    ["tools.tool", "ASK_TOOL"],
    ["tools[0]", "ASK_TOOL"],
  ])("a tool that is assigned to %s gives %s", async (target, constant) => {
    const program = `import { generateText, tool } from "ai";
import { z } from "zod";
export function ask(model, prompt) {
  const tools = {};
  ${target} = tool({ description: "Lists files.", inputSchema: z.object({}) });
  return generateText({ model, prompt, tools });
}`;
    expect((await rewriteFiles({ "agent.js": program })).files["agent.js"]).toContain(`${target} = ${constant};`);
  });

  test("stay text in the order list and the record", async () => {
    const { text } = await rewriteAndCompare(
      agentSource({ tools: `[${toolSource('it\'s \\"a\\"\\n$&')}, ${toolSource("b")}]` }),
    );
    expect(text).toContain('["it\'s \\"a\\"\\n$&", "b"]');
  });
});

test("comments move with their code, and each is kept once", async () => {
  const { text } = await rewriteAndCompare(
    agentSource({
      tools: `[ // opens
      /**
       * About a.
       */
      ${toolSource("a")}, // after a
      /* before b */ ${toolSource("b", "`For ${user}`")} /* after b */,

      // apart

      ${toolSource("c")},
      // closes
    ]`,
    }),
  );
  expect(text).toMatch(/\n\/\*\*\n \* About a\.\n \*\/\nconst A_TOOL = [^;]+; \/\/ after a\n/);
  for (const comment of ["opens", "About a", "after a", "before b", "after b", "apart", "closes"]) {
    expect(text.split(comment)).toHaveLength(2);
  }
});

test("a heading stays in the list", async () => {
  const { text } = await rewriteAndCompare(
    agentSource({
      tools: `[\n    // Reading tools\n    // Slow.\n    ${toolSource("a")},\n    ${toolSource("b")},\n  ]`,
    }),
  );
  expect(text).toContain("\n\n// Slow.\nconst A_TOOL");
  expect(text).toContain("const TOOLS = {\n  // Reading tools\n  a: A_TOOL,");
});

test("a string that is continued with a backslash keeps its indentation", async () => {
  const { text } = await rewriteAndCompare(
    agentSource({ tools: `[\n      ${toolSource("look", '"One \\\n        two"')},\n    ]` }),
  );
  expect(text).toContain('"One \\\n        two"');
});

test("a request inside a moved handler is migrated in the same run", async () => {
  const inner = `client.messages.create({ ...BASE, tools: [${toolSource("a")}, ${toolSource("b")}] })`;
  const outer = `betaZodTool({ name: "outer", description: "Asks again.", inputSchema: z.object({}), run: () => ${inner} })`;
  const { text } = await rewriteAndCompare(
    agentSource({ body: `const tools = [${outer}];\n  await tools[0].run({});` }),
  );
  expect(text.match(/^const [A-Z_]+/gm)).toEqual(
    ["BASE", "A_TOOL", "B_TOOL", "TOOL_ORDER", "TOOLS", "OUTER_TOOL"].map((name) => `const ${name}`),
  );
});

test("lines are broken at the width in the formatter's settings", async () => {
  const program = agentSource({ tools: `[${toolSource("first_of_the_tools")}, ${toolSource("second_of_the_tools")}]` });
  const at = async (printWidth: number) =>
    (await rewriteFiles({ ".prettierrc": JSON.stringify({ printWidth }), "agent.ts": program })).files["agent.ts"];
  expect(await at(100)).toContain('["first_of_the_tools", "second_of_the_tools"]');
  expect(await at(60)).toContain('[\n  "first_of_the_tools",\n  "second_of_the_tools",\n]');
});
