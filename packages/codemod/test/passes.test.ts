import path from "node:path";
import { FileModel, Project } from "@prompt-cache/analysis";
import { expect, test } from "vitest";
import { createProject } from "../../rules/test/support/project.ts";
import { migrate, planFileMigration } from "../src/index.ts";
import { migrateFiles, STRICT_TSCONFIG, toolSource } from "./support.ts";

test("a later pass makes the edits that an earlier one left, and reports their original lines", async () => {
  const text = `export const ask = () =>
  JSON.stringify({
    model: "m",
    messages: [],
    tools: [
      ${toolSource("a")},
      ${toolSource("b")},
    ],
  });
`;
  const project = new Project(createProject({ "agent.js": text }));
  const plan = planFileMigration(FileModel.of(project, project.getSourceFile(path.join(project.root, "agent.js"))!));
  const [migration] = await migrate([{ ...plan, tools: plan.tools.slice(0, 1), orderings: [] }]);
  expect(migration).toMatchObject({
    text: expect.stringContaining("TOOL_ORDER.map"),
    moved: [
      { tool: "a", line: 6 },
      { tool: "b", line: 7 },
    ],
    ordered: [{ constant: "TOOL_ORDER", line: 5 }],
  });
});

test("a second run changes nothing after the type check has refused an attempt", async () => {
  const text = `import type { Spec } from "./spec.js";
const sendPair = (request: { model: string; messages: string[]; tools: [Spec, Spec] }) => JSON.stringify(request);
export function ask(kind: string) {
  switch (kind) {
    case "pair":
      const a: Spec = ${toolSource("a")};
      return sendPair({ model: "m", messages: [], tools: [a, ${toolSource("b")}] });
  }
}
`;
  const files = {
    "tsconfig.json": STRICT_TSCONFIG,
    "spec.ts":
      'export interface Spec { name: string; description: string; input_schema: { type: "object"; properties: object } }',
  };
  const first = (await migrateFiles({ ...files, "agent.ts": text }))["agent.ts"]!;
  expect(first).toMatchObject({ moved: [{ tool: "a" }, { tool: "b" }], left: [{ kind: "list" }] });
  expect((await migrateFiles({ ...files, "agent.ts": first.text }))["agent.ts"]!.text).toBe(first.text);
});
