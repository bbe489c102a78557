import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { commitAll, createProject } from "../../../rules/test/support/project.ts";
import { checkPins, readLockedNames, readLockJson, replaceInFile, runCommand } from "./support.ts";

/** Its lock was written by release 0.1.0. */
const FIXTURE = path.join(import.meta.dirname, "../../../../test-fixtures/lock-version-1");
const MOVE_REGISTRAR = ["src/server.ts", /(registerShelfTools\(server\);\n)(.*)/s, "$2$1"] as const;

function copyFixture(fixture = FIXTURE): string {
  const root = createProject({});
  fs.cpSync(fixture, root, { recursive: true });
  return root;
}

test("check passes, and names what the lock does not cover", async () => {
  const { status, output } = await checkPins(copyFixture());
  expect(status).toBe(0);
  expect(output).toContain("The lock entry of src/server.ts#server covers only part of the list");
  expect(output).toContain("src/agent.ts#ask.tools has no lock entry");
});

test("a plain pin completes every entry, and keeps every fingerprint", async () => {
  const root = copyFixture();
  const { status, output } = await runCommand(root, "pin");
  expect(status).toBe(0);
  expect(output).not.toMatch(/was edited|was inserted|was appended|lost/);
  expect(readLockedNames(root, "src/server.ts#server")).toBe("find_book list_shelves read_shelf lend_book");
  expect(readLockedNames(root, "src/agent.ts#ask.tools")).toBe("renew_loan reserve waive_fine ...loadTools('desk')");
  expect(readLockedNames(root, "src/agent.ts#KIOSK_TOOLS")).toBe("reserve ...loadTools('kiosk') renew_loan");
  const { lists, version } = readLockJson(root);
  expect(version).toBe(2);
  for (const [id, tools] of Object.entries<{ name: string | null }[]>(readLockJson(FIXTURE).lists)) {
    expect(lists[id]).toEqual(expect.arrayContaining(tools.filter(({ name }) => name !== null)));
  }

  replaceInFile(root, ...MOVE_REGISTRAR);
  expect((await checkPins(root)).status).toBe(1);
});

test("its fingerprints still show an edit", async () => {
  const root = copyFixture();
  replaceInFile(root, "src/server.ts", "Lend a book.", "Lend it.");
  expect((await runCommand(root, "pin")).output.match(/\w+ was edited/g)).toEqual(["lend_book was edited"]);
});

test.each([
  ["src/server.ts", "\nregisterShelfTools(", '\nserver.registerTool("new", {}, run);$&'],
  ["src/server.ts", '"lend_book"', '"lend"'],
  ["src/agent.ts", '"renew", "reserve"', '"reserve", "renew"'],
  ["src/agent.ts", "[TOOLS.reserve,", '[...loadTools("other"), TOOLS.reserve,'],
  ["src/agent.ts", '...loadTools("kiosk"), ', ""],
])("it still stops a change to %s: %j", async (file, search, replacement) => {
  const root = copyFixture();
  replaceInFile(root, file, search, replacement);
  expect((await checkPins(root)).status).toBe(1);
  expect((await runCommand(root, "pin")).status).toBe(1);
});

test("what an entry does not cover is compared with the commit", async () => {
  const root = copyFixture();
  commitAll(root);
  replaceInFile(root, ...MOVE_REGISTRAR);
  expect((await checkPins(root)).status).toBe(1);
});

test("an entry outside the paths of pin can be completed later", async () => {
  const root = copyFixture();
  await runCommand(root, "pin", "src/agent.ts");
  expect(readLockJson(root).partial).toEqual(["src/server.ts#server", "src/shelves.ts#registerShelfTools"]);
  expect((await checkPins(root)).status).toBe(0);
  expect((await runCommand(root, "pin")).status).toBe(0);
  expect(readLockJson(root).partial).toBeUndefined();
});

test("the entry of a registrar function is completed by its server's", async () => {
  const root = copyFixture();
  replaceInFile(root, "prompt-cache.lock.json", /"src\/server.ts#server": \[.*?\],/s, "");
  await runCommand(root, "pin");
  expect(readLockedNames(root, "src/server.ts#server")).toBe("find_book list_shelves read_shelf lend_book");
});

describe("a record with integer-like keys, which version 1 lists in source order", () => {
  const fixture = `${FIXTURE}-integer-keys`;

  test("check passes", async () => {
    expect((await checkPins(copyFixture(fixture))).status).toBe(0);
  });

  test("a plain pin records the iteration order, and keeps every fingerprint", async () => {
    const root = copyFixture(fixture);
    const { status, output } = await runCommand(root, "pin");
    expect(status).toBe(0);
    expect(output).not.toMatch(/was (?:edited|inserted|appended|moved)|lost/);
    expect(readLockedNames(root, "src/record.ts#HALL_TOOLS")).toBe("311 911 renew reserve");
    const { lists } = readLockJson(root);
    for (const [id, tools] of Object.entries<object[]>(readLockJson(fixture).lists)) {
      expect(lists[id]).toEqual(expect.arrayContaining(tools));
    }
    expect((await checkPins(root)).status).toBe(0);
  });

  test.each([
    ["a rename", '"911":', '"112":'],
    ["an integer-like key that is written last", "\n};", '\n  "112": tool({ description: "Europe." }),$&'],
  ])("check fails on %s", async (_, search, replacement) => {
    const root = copyFixture(fixture);
    commitAll(root);
    replaceInFile(root, "src/record.ts", search, replacement);
    expect((await checkPins(root)).status).toBe(1);
  });
});
