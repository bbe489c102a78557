import fs from "node:fs";
import path from "node:path";
import { Project } from "@prompt-cache/analysis";
import * as fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import { FileLint, getPresetRules } from "../../src/index.ts";
import { createProject, writeFiles } from "../support/project.ts";

afterEach(() => vi.useRealTimers());

const revision = (value: string) => `export const EDITION = ${value};`;
const paths = (folder: string) => JSON.stringify({ compilerOptions: { paths: { "@/*": [`./${folder}/*`] } } });
const tools = (text: string) => `
  import { EDITION } from "./barrel";
  import { REGION } from "@/region";
  export const makeTools = (user) => [
    { name: "search", description: \`Searches ${text}.\`, input_schema: { type: "object" } },
    { name: "book", description: "Books.", input_schema: { type: "object" } },
  ];`;
const agent = (user: string) => `
  import { makeTools } from "./tools";
  import { arrange } from "./arrange";
  export const ask = (client, messages) =>
    client.messages.create({ model: "m", messages, tools: arrange(makeTools(${user})) });`;

/** The versions of each file, the first of which the project starts with. With `null` it does not exist. */
const VERSIONS: Record<string, (string | null)[]> = {
  "tools.ts": [tools("${EDITION} ${REGION} ${user}"), tools("${EDITION}"), tools("all")],
  "agent.ts": [agent('"guest"'), agent("Math.random()")],
  "arrange.ts": [
    "export const arrange = (list) => list;",
    "export const arrange = (list) => list.toSorted((a, b) => a.name.localeCompare(b.name));",
    null,
  ],
  "barrel.ts": [
    'export * from "./spare"; export * from "./edition";',
    'export * from "./spare";',
    revision("Date.now()"),
  ],
  "spare.ts": ["export const SPARE = 1;", null],
  "edition/index.ts": [revision("7"), revision("Date.now()")],
  "edition.ts": [null, revision("8"), revision("process.pid"), revision("crypto.randomUUID()")],
  "fixed/region.ts": ['export const REGION = "EU";', "export const REGION = Date.now();", null],
  "random/region.ts": ["export const REGION = Math.random();"],
  "tsconfig.json": [paths("fixed"), paths("random")],
  "package.json": ["{}", '{ "promptCache": { "ignore": ["arrange.ts"] } }'],
};

const LINTED = ["tools.ts", "agent.ts"];

function findings(project: Project, file: string, text: string) {
  project.refresh();
  const lint = new FileLint(project, path.join(project.root, file), text);
  return getPresetRules("recommended").flatMap(([rule]) =>
    lint.getFindings(rule).map(({ at, messageId, data }) => ({ rule: rule.name, start: at.start, messageId, data })),
  );
}

const version = (files: string[]) =>
  fc
    .constantFrom(...files)
    .chain((file) => fc.record({ file: fc.constant(file), text: fc.constantFrom(...VERSIONS[file]!) }));

test("after any sequence of saves and edits, a long-lived project finds what a new one does", async () => {
  // The clock that expires what is known of the disk stands still, and every file seems long settled.
  vi.useFakeTimers({ toFake: ["performance", "Date"] });
  let savedAt = Date.now() + 60_000;
  vi.setSystemTime(savedAt + 86_400_000);
  const outcomes = new Set<string>();

  const steps = fc.array(fc.record({ saved: version(Object.keys(VERSIONS)), typed: version(LINTED) }), {
    minLength: 8,
  });
  await fc.assert(
    fc.property(steps, (run) => {
      const root = createProject({});
      const save = (file: string, text: string | null) => {
        const target = path.join(root, file);
        const existed = fs.existsSync(target);
        if (text === null) fs.rmSync(target, { force: true });
        else writeFiles(root, { [file]: text });
        // Real file times are coarser than this test is quick.
        const time = new Date((savedAt += 1000));
        if (text !== null) fs.utimesSync(target, time, time);
        if (existed !== (text !== null)) fs.utimesSync(path.dirname(target), time, time);
      };
      for (const [file, [first]] of Object.entries(VERSIONS)) save(file, first ?? null);

      const project = new Project(root);
      for (const { saved, typed } of run) {
        save(saved.file, saved.text);
        const onDisk = LINTED.map((file) => ({ file, text: fs.readFileSync(path.join(root, file), "utf8") }));
        for (const { file, text } of [...onDisk, typed]) {
          const expected = findings(new Project(root), file, text!);
          expect(findings(project, file, text!)).toEqual(expected);
          outcomes.add(JSON.stringify(expected));
        }
      }
    }),
    { seed: 1, numRuns: 40 },
  );
  expect(outcomes.size).toBeGreaterThan(8);
});
