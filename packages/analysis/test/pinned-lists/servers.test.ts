import { expect, test } from "vitest";
import { createProject } from "../../../rules/test/support/project.ts";
import type { Files } from "../../../rules/test/support/project.ts";
import { findServers, formatMemberId, Project } from "../../src/index.ts";

const IMPORT = 'import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";\n';
const SERVER = 'const server = new McpServer({ name: "library" });\n';

/** Expands `server@name` to a registration of the tool `name` on `server`. */
function expandRegistrations(code: string): string {
  return code.replace(/([\w.]+)@(\w+)/g, '$1.registerTool("$2", { description: "Does $2." }, () => ({}))');
}

/** The tools of each server in `main.ts`, separated by spaces. */
function listServerTools(main: string, otherFiles: Files = {}): string[] {
  const files = Object.entries({ ...otherFiles, "main.ts": IMPORT + main });
  const project = new Project(
    createProject(Object.fromEntries(files.map(([file, code]) => [file, expandRegistrations(code)]))),
  );
  const servers = findServers(project, project.getSourceFile(`${project.root}/main.ts`)!);
  return servers.map(({ memberIds }) => memberIds.map(formatMemberId).join(" "));
}

test.each([
  ["a function that receives the server", "function add(s) { s@b; } server@a; add(server); server@c;"],
  [
    "functions that close over it",
    "function first() { server@b; } function second() { server@a; } second(); first(); server@c;",
  ],
  ["an options object", "const add = ({ mcp }) => { mcp@b; }; server@a; add({ mcp: server }); server@c;"],
  ["a context object", "const context = { server }; function add(c) { c.server@b; } server@a; add(context); server@c;"],
  ["a class", "class Kit { constructor(s) { this.s = s; s@a; } add() { this.s@b; } } new Kit(server).add(); server@c;"],
  ["a loop over functions", "for (const add of [(s) => s@a, (s) => s@b]) add(server); server@c;"],
  ["a loop over names", 'for (const name of ["a", "b"]) server.registerTool(name, {}, run); server@c;'],
  ["a helper", 'const add = (name) => server.tool(name, "Does it.", run); add("a"); add("b"); server@c;'],
  ["a bound method", 'const add = server.addTool.bind(server); server@a; add({ name: "b" }); server@c;'],
  [
    "a replaced method",
    "server.addTool = (tool) => log(tool); function add(s) { s@b; } server@a; add(server); server@c;",
  ],
  [
    "a definition in a variable",
    'const b = { name: "b" }; server@a; server.addTool(b); server.addTools([{ name: "c" }]);',
  ],
  ["chained calls", 'server.addTool({ name: "a" }).addTool({ name: "b" }).tool("c", run);'],
  ["a task", 'server@a; server.experimental.tasks.registerToolTask("b", {}, run); server@c;'],
  ["conditions", "server@a; if (process.env.B) server@b; try { server@c; } catch {}"],
  ["a name under a condition", 'server.addTool({ name: process.env.A ? "a" : "b" }); server@c;'],
  ["a callback, which runs last", "server@a; server.server.oninitialized = () => { server@c; }; server@b;"],
  [
    "an adapter",
    'const add = (s) => s.addTool({ name: "b" }); server@a; add({ addTool: (t) => server.addTool(t) }); server@c;',
  ],
  [
    "calls that register nothing",
    "server@a; console.log(server); sessions.set(1, server); server@b; server@c; serve(server);",
  ],
])("a server's tools are in the order of registration through %s", (_, code) => {
  expect(listServerTools(SERVER + code)).toEqual(["a b c"]);
});

test("recursion through a callback or a constructor ends", () => {
  const main = `${SERVER} function retry(s) { s@a; schedule(() => retry(s)); }
    class Tree { constructor(s) { s@b; new Tree(s); } } retry(server); new Tree(server);`;
  expect(listServerTools(main)).toEqual(["a b"]);
});

test("a value that is only named like a server is none", () => {
  expect(listServerTools("const serverPrefix = getServer(); toolName.startsWith(serverPrefix);")).toEqual([]);
});

test("registrar functions are followed across files", () => {
  const files = {
    "tools/index.ts": 'import { addB } from "./b.js"; export function addAll(s) { s@a; addB(s); }',
    "tools/b.ts": "export const addB = (server) => server@b;",
  };
  const main = `import { addAll } from "./tools/index.js"; export function create() { ${SERVER} addAll(server); server@c; }`;
  expect(listServerTools(main, files)).toEqual(["a b c"]);
});

test("modules that import the server register in the order of their imports", () => {
  const files = {
    "index.ts": 'import "./z.js"; import "./y.js";',
    "y.ts": 'import { server } from "./main.js"; server@c;',
    "z.ts": 'import { server } from "./main.js"; server@b;',
  };
  expect(listServerTools(`export ${SERVER} server@a;`, files)).toEqual(["a b c"]);
});

test("a server in a field has the tools that its constructor's calls register", () => {
  const main =
    "class App { constructor() { this.server = new McpServer({}); this.first(); this.second(); } second() { this.server@b; } first() { this.server@a; } }";
  expect(listServerTools(main)).toEqual(["a b"]);
});

test("two servers from one factory have their own tools, after the factory's", () => {
  const main = `function createServer() { const s = new McpServer({}); s@shared; return s; }
    function add(s) { s@b; }
    const first = createServer(); const second = createServer(); const third = createServer();
    first@a; add(second);`;
  expect(listServerTools(main)).toEqual(["shared", "shared a", "shared b"]);
});

test.each([
  ['import { registerTools } from "plugin"; registerTools(server);', "...registerTools"],
  ['import { install } from "./generated.js"; install(server);', "...install"],
  ['import { load } from "plugin"; for (const tool of await load("x")) server.addTool(tool);', "...load('x')"],
  ["server.addTool({ name: process.env.NAME });", "process.env.NAME"],
])("a registration that cannot be read keeps its position: %s", (code, source) => {
  expect(listServerTools(`${SERVER} server@a; ${code} server@b;`)).toEqual([`a ${source} b`]);
});
