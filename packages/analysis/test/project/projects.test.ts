import path from "node:path";
import { describe, expect, test } from "vitest";
import { createProject } from "../../../rules/test/support/project.ts";
import type { Files } from "../../../rules/test/support/project.ts";
import { Project, Projects, getRelativePath } from "../../src/index.ts";

const WORKSPACE = '{ "workspaces": ["./packages/*/"] }';

describe("the root", () => {
  test.each<[string, Files, string]>([
    ["is the nearest package", { "packages/a/package.json": "{}" }, "packages/a"],
    ["is the npm workspace", { "package.json": WORKSPACE, "packages/a/package.json": "{}" }, ""],
    ["is the pnpm workspace", { "pnpm-workspace.yaml": "", "packages/a/package.json": "{}" }, ""],
    [
      "is no workspace of others",
      { "package.json": '{"workspaces":["apps/*"]}', "packages/a/package.json": "{}" },
      "packages/a",
    ],
    ["stays inside the checkout", { "package.json": WORKSPACE, "packages/a/.git": "" }, "packages/a"],
  ])("%s", (_, files, expected) => {
    const top = createProject(files);
    expect(getRelativePath(top, new Projects(top).getProject(path.join(top, "packages/a/src")).root)).toBe(expected);
  });
});

test("a workspace package's settings extend the root's, for its own files", () => {
  const root = createProject({
    "package.json":
      '{ "workspaces": ["packages/*"], "promptCache": { "wrappers": ["shared"], "tokensAfterTools": 9 } }',
    "packages/a/package.json": '{ "promptCache": { "wrappers": ["own"], "ignore": ["generated"] } }',
    "packages/b/package.json": "{}",
  });
  const projects = new Projects(root);
  const a = projects.getProject(path.join(root, "packages/a"));
  expect(a.root).toBe(root);
  expect(a.config).toMatchObject({ wrappers: ["shared", "own"], tokensAfterTools: 9 });
  expect(a.isIgnored(path.join(root, "packages/a/generated/tools.ts"))).toBe(true);
  expect(a.isIgnored(path.join(root, "generated/tools.ts"))).toBe(false);
  expect(projects.getProject(path.join(root, "packages/b")).config.wrappers).toEqual(["shared"]);
});

describe("an import resolves", () => {
  const paths = '"compilerOptions": { "paths": { "@/*": ["./src/*"] } }';
  const createMember = (exports: unknown): Files => ({
    "package.json": WORKSPACE,
    "packages/kit/package.json": JSON.stringify({ name: "@acme/kit", exports }),
  });

  test.each<[string, string, string | undefined, Files]>([
    ["from .js to .ts", "./b.js", "src/b.ts", {}],
    ["to a directory's index", "./b", "src/b/index.tsx", {}],
    ["through tsconfig paths", "@/b", "src/b.ts", { "tsconfig.json": `\uFEFF{ // ours\n${paths}, }` }],
    ["past a missing extends", "@/b", "src/b.ts", { "tsconfig.json": `{ "extends": "./gone.json", ${paths} }` }],
    ["past a broken tsconfig", "./b", "src/b.ts", { "tsconfig.json": "{ oops" }],
    ["through package imports", "#b", "src/b.ts", { "package.json": '{ "imports": { "#b": "./src/b.js" } }' }],
    ["to an unbuilt workspace package", "@acme/kit", "packages/kit/src/main.ts", createMember("./dist/main.js")],
    ["to its subpath", "@acme/kit/x", "packages/kit/src/y.ts", createMember({ "./x": { import: "./dist/y.js" } })],
    [
      "to its subpath pattern",
      "@acme/kit/x",
      "packages/kit/src/tools/x.ts",
      createMember({ "./*": "./src/tools/*.ts" }),
    ],
    ["to nothing in third-party code", "zod", undefined, { "node_modules/zod/index.js": "" }],
  ])("%s", (_, specifier, target, files) => {
    const root = createProject({ "src/a.ts": "", ...files, ...(target && { [target]: "" }) });
    expect(new Project(root).resolveSourceFile(specifier, path.join(root, "src/a.ts"))?.path).toBe(
      target && path.join(root, target),
    );
  });
});

test("of two packages with one name, an import resolves to the nearer", () => {
  const createCopy = (name: string): Files => ({
    [`${name}/kit/package.json`]: '{ "name": "kit" }',
    [`${name}/kit/index.js`]: name,
  });
  const project = new Project(createProject({ ...createCopy("a"), ...createCopy("b") }));
  const resolveFrom = (name: string) =>
    project.resolveSourceFile("kit", path.join(project.root, name, "app/main.js"))?.text;
  expect([resolveFrom("a"), resolveFrom("b")]).toEqual(["a", "b"]);
});

test("a file may use another package's code only if a dependency or an import links the two", () => {
  const createManifest = (name: string, ...uses: string[]): Files => ({
    [`${name}/package.json`]: JSON.stringify({
      name,
      dependencies: Object.fromEntries(uses.map((used) => [used, "*"])),
    }),
  });
  const project = new Project(
    createProject({
      ...createManifest("base"),
      ...createManifest("home", "base"),
      ...createManifest("middle", "home"),
      ...createManifest("app", "middle"),
      ...createManifest("unrelated", "base"),
      "home/tools.ts": "",
      "unrelated/apart.ts": 'import { tools } from "./tools.js";',
      "unrelated/linked.ts": 'import { tools } from "../home/tools.js";',
    }),
  );
  const users = ["home/a.ts", "app/src/a.ts", "base/a.ts", "script.ts", "unrelated/linked.ts", "unrelated/apart.ts"];
  const mayUse = (user: string) =>
    project.mayUse(path.join(project.root, user), path.join(project.root, "home/tools.ts"));
  expect(users.filter((user) => !mayUse(user))).toEqual(["unrelated/apart.ts"]);
});

test("syntax trees are dropped once all projects together exceed the budget", () => {
  const long = `"${"x".repeat(1_900_000)}";`;
  const opened = Array.from({ length: 7 }, () => {
    const project = new Project(createProject({ "a.js": long }));
    const source = () => project.getSourceFile(path.join(project.root, "a.js"));
    project.trim();
    return { project, source, first: source() };
  });
  const { source, first } = opened[0]!;
  expect(source() === first).toBe(true);
  opened.at(-1)!.project.trim();
  expect(source() === first).toBe(false);
  expect(source()?.text).toHaveLength(long.length);
});
