import { expect, test } from "vitest";
import { QueryCache } from "../../src/project/query-cache.ts";

function createCache() {
  const cache = new QueryCache();
  const inputs: Record<string, number> = { a: 1, b: 2 };
  const computed: string[] = [];
  const read = (name: string) => cache.readInput(name, () => inputs[name]!);
  const derive = <Result>(queryKey: string, compute: () => Result) =>
    cache.memoizeQuery(inputs, queryKey, () => {
      computed.push(queryKey);
      return compute();
    });
  const change = (changes: Record<string, number>) => {
    Object.assign(inputs, changes);
    computed.length = 0;
    cache.startRevision();
  };
  return { cache, computed, read, derive, change };
}

test("a result is recomputed only after one of its inputs changes", () => {
  const { computed, read, derive, change } = createCache();
  const double = () => derive("double", () => read("a") * 2);
  expect(double()).toBe(2);
  change({ b: 5 });
  expect([double(), computed]).toEqual([2, []]);
  change({ a: 4 });
  expect([double(), computed]).toEqual([8, ["double"]]);
});

test("a change propagates through results, and stops at one that is unchanged", () => {
  const { computed, read, derive, change } = createCache();
  const isOdd = () => derive("isOdd", () => read("a") % 2 === 1);
  const label = () => derive("label", () => (isOdd() ? "odd" : "even"));
  expect(label()).toBe("odd");
  change({ a: 3 });
  expect([label(), computed]).toEqual(["odd", ["isOdd"]]);
  change({ a: 4 });
  expect([label(), computed]).toEqual(["even", ["isOdd", "label"]]);
});

test("a result that was reused still passes on its inputs", () => {
  const { read, derive, change } = createCache();
  const inner = () => derive("inner", () => read("a"));
  inner();
  const outer = () => derive("outer", () => inner() + 10);
  expect(outer()).toBe(11);
  change({ a: 2 });
  expect(outer()).toBe(12);
});

test("an exception is not cached, and does not affect the enclosing query", () => {
  const { read, derive, change } = createCache();
  const failing = () => derive("failing", () => BigInt(read("a") / 2));
  const outer = () =>
    derive("outer", () => {
      expect(failing).toThrow(RangeError);
      return read("b");
    });
  expect(outer()).toBe(2);
  expect(failing).toThrow(RangeError);
  change({ b: 3 });
  expect(outer()).toBe(3);
  change({ a: 4 });
  expect(failing()).toBe(2n);
});
