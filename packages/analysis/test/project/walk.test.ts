import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { commitAll, createProject, git } from "../../../rules/test/support/project.ts";
import { listFiles, getRelativePath, walkDirectory } from "../../src/index.ts";

function listRelativePaths(root: string, start = "."): string[] {
  return listFiles(path.join(root, start)).map((file) => getRelativePath(root, file));
}

function createEmptyFiles(...names: string[]): Record<string, string> {
  return Object.fromEntries(names.map((name) => [name, ""]));
}

test("lists what git tracks, whatever the patterns", () => {
  const root = createProject({
    ".gitignore": "\uFEFF# built\r\n/dist\r\n*.gen.ts\r\n!keep.gen.ts\r\ncache/\r\nvendor/*\r\n!vendor/ours\r\n",
    "app/.gitignore": "!local.gen.ts\n/secret.ts\n!cache/\n",
    ...createEmptyFiles("dist/a.js", "app/dist/a.js", "a.gen.ts", "keep.gen.ts", "app/local.gen.ts", "app/b.gen.ts"),
    ...createEmptyFiles("app/secret.ts", "app/deep/secret.ts", "cache/a.ts", "vendor/theirs/a.ts", "vendor/ours/a.ts"),
    ...createEmptyFiles(".agents/tool.ts", "Dist/a.mjs", "with space/[id].tsx", "app/cache/a.ts"),
  });
  commitAll(root);
  const tracked = git(root, "ls-files").split("\n");
  expect(listRelativePaths(root)).toEqual(tracked.filter((file) => file && !file.endsWith(".gitignore")));
});

test("excludes dependencies, declarations and other languages", () => {
  const root = createProject(createEmptyFiles("a.cts", "a.d.ts", "a.py", "node_modules/x/a.js", "b/node_modules/a.js"));
  expect(listRelativePaths(root)).toEqual(["a.cts", "package.json"]);
});

test("a subdirectory inherits the patterns above it, unless it is itself ignored", () => {
  const root = createProject({
    ".gitignore": "*.gen.ts\nout\n",
    ...createEmptyFiles("src/a.ts", "src/a.gen.ts", "out/a.js"),
  });
  expect(listRelativePaths(root, "src")).toEqual(["src/a.ts"]);
  expect(listRelativePaths(root, "out")).toEqual(["out/a.js"]);
});

test("a linked file is listed once, and a linked directory is named but not entered", () => {
  const root = createProject(createEmptyFiles("src/a.ts"));
  fs.symlinkSync("src/a.ts", path.join(root, "alias.ts"));
  fs.symlinkSync("..", path.join(root, "src/loop"));
  expect(listRelativePaths(root)).toEqual(["package.json", "src/a.ts"]);
  expect([...walkDirectory(root).skipped]).toEqual([
    [path.join(root, "src/loop"), "it is a symbolic link to a directory"],
  ]);
});
