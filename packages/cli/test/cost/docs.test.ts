import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";

const root = path.resolve(import.meta.dirname, "../../../..");
const page = fs.readFileSync(path.join(root, "docs/cost.md"), "utf8");
const examples = [...page.matchAll(/```console\n\$ npx prompt-cache ((?:map|diff|replay) [^#\n]*)\n([^]*?)```/g)];

test("the page has an example of each command", () => {
  expect(new Set(examples.map(([, command]) => command!.split(" ")[0]))).toEqual(new Set(["map", "diff", "replay"]));
});

test.each(examples.map(([, command, output]) => [command!, output!]))(
  "prompt-cache %s prints as shown",
  (command, output) => {
    const args = [path.join(root, "packages/cli/src/bin.ts"), ...command.split(" ")];
    const { stdout, status } = spawnSync(process.execPath, args, {
      cwd: path.join(root, "test-fixtures/captures"),
      env: { ...process.env, FORCE_COLOR: "0" },
      encoding: "utf8",
    });
    expect(stdout).toBe(output);
    expect(status).toBe(output.includes(" are lost") ? 1 : 0);
  },
);
