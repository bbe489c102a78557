import fs from "node:fs";
import path from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import type { Files } from "../../rules/test/support/index.ts";
import type { Migration } from "../src/index.ts";
import { runProgram } from "./run-program.ts";
import { migrateFiles, readFiles, rewriteFiles, STRICT_TSCONFIG } from "./support.ts";

const FIXTURES = path.resolve(import.meta.dirname, "../../../test-fixtures/migrate");
const NAMES = fs.readdirSync(FIXTURES);
const ORDER_LIST = /(?<=TOOL_ORDER = \[)[^\]]+/g;

const readInput = (name: string): Files => readFiles(path.join(FIXTURES, name, "input"));
const mapFiles = (files: Files, change: (text: string, file: string) => string): Files =>
  Object.fromEntries(Object.entries(files).map(([file, text]) => [file, change(text, file)]));

let migrations: Record<string, Migration>;

// One project holds them all, so that the SDKs' types are read once.
beforeAll(async () => {
  const files = NAMES.flatMap((name) =>
    Object.entries(readInput(name)).map(([file, text]) => [`${name}/${file}`, text]),
  );
  migrations = await migrateFiles({ "tsconfig.json": STRICT_TSCONFIG, ...Object.fromEntries(files) });
});

describe.each(NAMES)("%s", (name) => {
  const input = readInput(name);
  const output = (): Files => mapFiles(input, (_, file) => migrations[`${name}/${file}`]!.text);
  const drive = fs.readFileSync(path.join(FIXTURES, name, "drive.ts"), "utf8");
  const run = (files: Files) => runProgram({ ...files, "drive.ts": drive });

  test("gives the expected output, with every type checked", async () => {
    for (const [file, text] of Object.entries(output())) {
      await expect(text).toMatchFileSnapshot(path.join(FIXTURES, name, "output", file));
      const { left, caveat } = migrations[`${name}/${file}`]!;
      expect(left.filter(({ reason }) => reason.includes("type error"))).toEqual([]);
      expect(caveat).toBeUndefined();
    }
  });

  test("sends the same bytes, in the order that its order lists give", async () => {
    const before = await run(input);
    expect(JSON.stringify(before)).toMatch(/description/);
    expect(await run(output())).toEqual(before);

    const reverse = (names: string): string =>
      names
        .split(",")
        .filter((one) => one.trim())
        .reverse()
        .join();
    const reversed = mapFiles(output(), (text) => text.replace(ORDER_LIST, reverse));
    const hasOrder = Object.keys(input).some((file) => migrations[`${name}/${file}`]!.ordered.length > 0);
    expect(JSON.stringify(await run(reversed)) !== JSON.stringify(before)).toBe(hasOrder);
  });

  test("needs no second run", async () => {
    expect((await rewriteFiles(output())).files).toEqual(output());
  });
});
