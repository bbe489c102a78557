import * as fc from "fast-check";
import { expect, test } from "vitest";
import { diffLists, formatLock, Lock, parseLock } from "../../src/index.ts";

const SEEDED = { seed: 20270102 };
const names = fc.shuffledSubarray([..."abcdefgh"]);

test("the lock has sorted lists and one tool a line", () => {
  const lock = new Lock([
    ["src/b.ts#TOOLS", { tools: [{ name: null, fingerprint: null }] }],
    ["src/a.ts#TOOL_ORDER", { tools: ["2", "1"].map((name) => ({ name, fingerprint: "0123456789ab" })) }],
  ]);
  expect(formatLock(lock)).toBe(`{
  "version": 1,
  "lists": {
    "src/a.ts#TOOL_ORDER": [
      { "name": "2", "fingerprint": "0123456789ab" },
      { "name": "1", "fingerprint": "0123456789ab" }
    ],
    "src/b.ts#TOOLS": [
      { "name": null, "fingerprint": null }
    ]
  }
}
`);
});

test("any names survive being written and read", async () => {
  await fc.assert(
    fc.property(fc.array(fc.string({ unit: "binary" })), (written) => {
      const tools = written.map((name) => ({ name, fingerprint: null }));
      expect(parseLock(formatLock(new Lock([["a.ts#A", { tools }]])), "lock").get("a.ts#A")?.tools).toEqual(tools);
    }),
    SEEDED,
  );
});

test("a change is mere appending exactly when the old list starts the new one", async () => {
  const pairs = fc.oneof(
    fc.tuple(names, names),
    names.map((after) => [after.slice(0, 3), after] as const),
  );
  await fc.assert(
    fc.property(pairs, ([before, after]) => {
      const onlyAppended = diffLists(before, after).every(({ kind }) => kind === "appended");
      expect(onlyAppended).toBe(before.every((name, index) => name === after[index]));
    }),
    { ...SEEDED, numRuns: 1000 },
  );
});

test("without the names that changed, the two lists are the same", async () => {
  await fc.assert(
    fc.property(names, names, (before, after) => {
      const changed = diffLists(before, after).flatMap(({ name, formerName }) => [name, formerName]);
      const rest = (list: string[]): string[] => list.filter((name) => !changed.includes(name));
      expect(rest(after)).toEqual(rest(before));
    }),
    SEEDED,
  );
});
