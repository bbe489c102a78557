// Small programs for the hosts' tests. All are plain JavaScript, so that every parser reads them.

export function createTool(name: string, description = `"Runs ${name}."`): string {
  return `{ name: "${name}", description: ${description}, input_schema: { type: "object", properties: {} } }`;
}

/** Three lines, of which the last sends `tools`. */
export function createRequest(tools: string): string {
  return `import Anthropic from "@anthropic-ai/sdk";
const client = new Anthropic();
export const ask = (messages) => client.messages.create({ model: "claude-sonnet-4-5", messages, tools: ${tools} });
`;
}

export const CATALOGUE = `export const CATALOGUE = [${createTool("search")}, ${createTool("book")}];\n`;
export const SORT = "CATALOGUE.toSorted((a, b) => (a.name < b.name ? -1 : 1))";

/** Has a violation on line 2, which is found only if the import of `CATALOGUE` is followed or the request is read. */
export function createSortingAgent(from = "./catalogue.js"): string {
  return `import { CATALOGUE } from "${from}";\nconst tools = ${SORT};\n${createRequest("tools")}`;
}

/** Its line 2 is a violation if and only if `edition` in edition.js is volatile. */
export const EDITION_AGENT = `import { edition } from "./edition.js";
const describe = () => [${createTool("search", "`Searches edition ${edition()}.`")}];
${createRequest("describe()")}`;
export const STABLE_EDITION = "export const edition = () => 7;\n";
export const VOLATILE_EDITION = "export const edition = () => Date.now();\n";

/** The names of its TOOL_ORDER are one per line, starting at line 2. */
export function createPinnedAgent(...names: string[]): string {
  return `const TOOL_ORDER = [
${names.map((name) => `  "${name}",\n`).join("")}];
const TOOLS = { ${names.map((name) => `${name}: ${createTool(name)}`).join(", ")} };
${createRequest("TOOL_ORDER.map((name) => TOOLS[name])")}`;
}
