import path from "node:path";
import { expect, test } from "vitest";
import { createProject } from "../../../rules/test/support/project.ts";
import { findCandidateFiles } from "../../src/module-graph/candidate-files.ts";
import { getDeclaredName, Project } from "../../src/index.ts";

const HOME = "export function build() {} export class Kit { start() {} listAll() {} }";

/** Whether a search for the uses of `name` would parse a file with this text. */
function isParsed(name: string, text: string): boolean {
  const project = new Project(createProject({ "home.ts": HOME, "other.ts": text }));
  const home = project.getSourceFile(path.join(project.root, "home.ts"))!;
  const node = [...home.functions, ...home.classes].find((one) => getDeclaredName(one) === name)!;
  return (
    findCandidateFiles(
      { node, name, isMember: node.parent?.type === "MethodDefinition" },
      { file: home, name },
      project,
    )!.length > 0
  );
}

test.each([
  ["build", 'import { build } from "./home"; if (ready) { build() }\nimport other from "other";'],
  ["build", 'import { build as make } from "./home"; make();'],
  ["build", 'import { build } from "./home"; names.map(build);'],
  ["build", 'import { build } from "./home"; export { build };'],
  ["Kit", 'import * as home from "./home"; new home.Kit();'],
  ["Kit", 'import { Kit } from "./home"; class Larger extends Kit {}'],
  ["Kit", 'const { Kit: Other } = require("./home"); new Other();'],
  ["build", 'import { build /* it */ as make } from "./home"; make();'],
  ["build", 'import * as home from "./home"; class List {\n  * items () { yield home.build() }\n}'],
  ["Kit", 'new (await import("./home")).Kit();'],
  ["build", 'import("./home").then(({ other, build = fallback }) => build());'],
  ["build", 'function run() { const build: Builder = require("./home"); build(); }'],
  ["build", 'import * as home from "./home"; home["build"]();'],
  ["start", 'kit["start"]();'],
  ["start", "(kit.\n  start as any)();"],
  ["start", "const { start } = kit; start();"],
  ["start", "kit.start?.();"],
  ["start", "on(kit.start.bind(kit));"],
  ["listAll", "names.map(kit.listAll);"],
])("%s may be used in %j", (name, text) => {
  expect(isParsed(name, text)).toBe(true);
});

test.each([
  ["build", 'export { other, build } from "./home";'],
  ["build", "\n// See build for how.\n/**\n * As build does.\n */"],
  ["build", 'function build() {} build(); console.log("How to build");'],
  ["Kit", 'import type { Kit, Other } from "./home"; let kit: Kit | undefined;'],
  ["start", "name.startsWith(range.start + 1);"],
])("%s is not used in %j", (name, text) => {
  expect(isParsed(name, text)).toBe(false);
});

test.each([
  ['import make from "../kit";', true],
  ['import make from "@/kit/index.js";', true],
  ["const make = require(`./kit/`);", true],
  ['import make from "."; make(kit);', true],
  ['import make from "../index.js"; make(kit);', true],
  ['import { kit } from "@/all"; kit.default();', true],
  ['import other from "./other"; other("The kit is ready.");', false],
])("whether %j may use the default export of kit/index.ts is %s", (text, mayUse) => {
  const project = new Project(createProject({ "kit/index.ts": "export default () => [];", "other.ts": text }));
  const file = project.getSourceFile(path.join(project.root, "kit/index.ts"))!;
  const target = { node: file.functions[0]!, name: "default", isMember: false };
  expect(findCandidateFiles(target, { file, name: "default" }, project)).toHaveLength(Number(mayUse));
});
