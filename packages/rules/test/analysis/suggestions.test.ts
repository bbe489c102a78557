import { transformSync } from "esbuild";
import { describe, expect, test } from "vitest";
import { lintCase } from "../support/cases.ts";
import { lint } from "../support/index.ts";
import { addImplicitImports } from "../support/implicit-imports.ts";

/** Takes the suggestion of the one finding, which must leave the project clean, and returns the code on one line. */
function applySuggestion(code: string): string {
  const files = addImplicitImports({ "agent.ts": code });
  const findings = lint(files);
  expect(findings.map(({ suggestions, fixed }) => [suggestions.length, fixed])).toEqual([[1, undefined]]);
  const { output } = findings[0]!.suggestions[0]!;
  expect(lintCase({ ...files, "agent.ts": output })).toEqual([]);
  return output.replace(/\s+/g, " ");
}

function getSuggestions(code: string): string[][] {
  return lintCase(code).map(({ suggestions }) => suggestions.map(({ output }) => output));
}

const createRequest = (body: string): string => `
export async function reply(plugins, messages) {
  ${body}
  return anthropic.messages.create({ tools, messages });
}`;

const LISTING = "const { tools: listed } = await mcp.listTools();";

describe("comparing by code unit", () => {
  const sorting = (comparator: string): string =>
    createRequest(`${LISTING} const tools = listed.toSorted(${comparator});`);

  test.each([
    ["(a, b) => a.name.localeCompare(b.name)", "a.name < b.name ? -1 : a.name > b.name ? 1 : 0"],
    ["(a, b) => b.name.localeCompare(a.name)", "b.name < a.name ? -1 : b.name > a.name ? 1 : 0"],
    [
      "function (x, y) { return x.name.localeCompare(y.name); }",
      "return x.name < y.name ? -1 : x.name > y.name ? 1 : 0;",
    ],
    [
      "(a, b) => a.title.localeCompare(b.title) || a.name.localeCompare(b.name)",
      "(a.title < b.title ? -1 : a.title > b.title ? 1 : 0) || (a.name < b.name ? -1 : a.name > b.name ? 1 : 0)",
    ],
  ])("replaces %s", (comparator, expected) => {
    expect(applySuggestion(sorting(comparator))).toContain(expected);
  });

  test("is not offered where options would be lost", () => {
    expect(getSuggestions(sorting("(a, b) => a.name.localeCompare(b.name, undefined, { numeric: true })"))).toEqual([
      [],
    ]);
  });
});

describe("sorting only the tail", () => {
  test.each([
    "[...TOOLS, ...listed].sort(byName)",
    "[FIND, BOOK, ...listed].toSorted(byName)",
    "TOOLS.concat(listed).sort(byName)",
  ])("rewrites %s", (list) => {
    expect(applySuggestion(createRequest(`${LISTING} const tools = ${list};`))).toMatch(
      /listed\]?\.(sort|toSorted)\(byName\)[\])]/,
    );
  });

  test("is not offered for tools that are all in the source, since that would only delete the sort", () => {
    expect(getSuggestions(createRequest("const tools = TOOLS.toSorted(byName);"))).toEqual([[]]);
  });
});

describe("breaking ties", () => {
  test("ends the comparison of a listing with the name", () => {
    const code = createRequest(
      `${LISTING} const tools = listed.toSorted((a, b) => a.description.length - b.description.length);`,
    );
    expect(applySuggestion(code)).toMatch(/b\.description\.length\)? \|\| \(a\.name < b\.name/);
  });

  test("ends the comparison of rows with the id", () => {
    const code = createRequest(`
      const { rows } = await pool.query("SELECT id, label, schema FROM skills");
      rows.sort((a, b) => a.label.localeCompare(b.label, "en"));
      const tools = rows.map((row) => ({ name: row.label, input_schema: row.schema }));`);
    expect(applySuggestion(code)).toContain('a.label.localeCompare(b.label, "en") || (a.id < b.id');
  });

  test("keeps a ternary together", () => {
    const code = createRequest(
      `${LISTING} const tools = listed.toSorted((a, b) => a.title < b.title ? -1 : a.title > b.title ? 1 : 0);`,
    );
    expect(applySuggestion(code)).toContain("(a.title < b.title ? -1 : a.title > b.title ? 1 : 0) || (a.name < b.name");
  });
});

describe("returning values from Promise.all", () => {
  const loading = (empty: string, write: string): string =>
    createRequest(`
      const tools = ${empty};
      await Promise.all(plugins.map(async (plugin) => {
        const loaded = await plugin.load();
        ${write}
      }));`);

  /** The tools that `reply` sends when its first plugin finishes last. */
  async function sentBy(code: string): Promise<unknown> {
    const anthropic = { messages: { create: ({ tools }: { tools: object }) => Object.values(tools).flat() } };
    const load = (name: string, delay: number) => () => new Promise((resolve) => setTimeout(resolve, delay, [name]));
    const plugins = [
      { name: "slow", load: load("slow", 5) },
      { name: "quick", load: load("quick", 0) },
    ];
    const reply = new Function(
      "anthropic",
      transformSync(`return ${code.slice(code.indexOf("async function"))}`, { loader: "ts" }).code,
    )(anthropic);
    return reply(plugins, []);
  }

  test.each([
    ["[]", "tools.push(loaded);"],
    ["[]", "tools.push(...loaded);"],
    ["{}", "tools[plugin.name] = loaded;"],
  ])("makes %s and %s keep the order of the input", async (empty, write) => {
    expect(await sentBy(loading(empty, write))).toEqual(["quick", "slow"]);
    expect(await sentBy(applySuggestion(loading(empty, write)))).toEqual(["slow", "quick"]);
  });

  test.each([
    "if (loaded) tools.push(loaded);",
    "if (!loaded) return;\n tools.push(loaded);",
    "try { tools.push(await loaded.describe()); } catch {}",
  ])("is not offered for %j, which would add undefined", (write) => {
    expect(getSuggestions(loading("[]", write))).toEqual([[]]);
  });
});

test("a permission filter is never rewritten", () => {
  const [finding] = lintCase(`
    export const reply = (user, messages) =>
      anthropic.messages.create({ tools: TOOLS.filter((each) => user.scopes.includes(each.name)), messages });`);
  expect(finding).toMatchObject({ rule: "no-changing-tool-set", suggestions: [] });
  expect(finding!.fixed).toBeUndefined();
});
