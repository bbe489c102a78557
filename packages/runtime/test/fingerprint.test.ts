import { tool as langChainTool } from "@langchain/core/tools";
import { jsonSchema, tool } from "ai";
import { zodFunction } from "openai/helpers/zod";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { z as zod3 } from "zod/v3";
import { canonicalize, fingerprint } from "../src/index.ts";

function getPermutations<Item>(items: Item[]): Item[][] {
  if (items.length <= 1) return [items];
  return items.flatMap((item, index) => getPermutations(items.toSpliced(index, 1)).map((rest) => [item, ...rest]));
}

const getKeyOrders = (object: object) => getPermutations(Object.entries(object)).map(Object.fromEntries);

test("36 key orders of a schema give 36 fingerprints, and one after canonicalize", () => {
  const tools = getKeyOrders({ city: { type: "string" }, rooms: { type: "integer" }, rent: { type: "number" } })
    .flatMap((properties) => getKeyOrders({ type: "object", properties, required: ["rooms", "city"] }))
    .map((input_schema) => ({ name: "find_flat", input_schema }));
  expect(tools).toHaveLength(36);
  expect(new Set(tools.map((one) => fingerprint([one]))).size).toBe(36);
  expect(new Set(tools.map((one) => fingerprint([canonicalize(one)]))).size).toBe(1);
});

describe("fingerprint", () => {
  const [a, b] = [{ name: "a" }, { name: "b" }];

  test("is the same in every release", () => {
    expect(fingerprint([a, b])).toMatchInlineSnapshot(`"0817beca6f0ee68b"`);
  });

  test("follows the order and the names, of arrays and records", () => {
    expect(fingerprint([a, b])).not.toBe(fingerprint([b, a]));
    expect(fingerprint({ x: {}, y: {} })).not.toBe(fingerprint({ y: {}, x: {} }));
  });

  test("changes with any one character", () => {
    const text = "x".repeat(300);
    const edits = [..."yẋ€\u8078"].flatMap((other) =>
      Array.from(text, (_, index) => text.slice(0, index) + other + text.slice(index + 1)),
    );
    expect(new Set(edits.map((description) => fingerprint([{ name: "a", description }]))).size).toBe(edits.length);
  });

  test("ignores handlers, undefined fields and cache markers", () => {
    const dressed = { ...a, run: () => 1, strict: undefined, cache_control: { type: "ephemeral" } };
    expect(fingerprint([dressed, { cachePoint: { type: "default" } }])).toBe(fingerprint([a]));
  });

  test.each<[string, (hint: string) => Parameters<typeof fingerprint>[0]]>([
    ["zod in the AI SDK", (hint) => ({ a: tool({ inputSchema: z.object({ city: z.string().describe(hint) }) }) })],
    ["jsonSchema in the AI SDK", (hint) => ({ a: tool({ inputSchema: jsonSchema({ description: hint }) }) })],
    [
      "LangChain",
      (hint) => [langChainTool(() => "", { name: "a", schema: z.object({ city: z.string().describe(hint) }) })],
    ],
  ])("sees into the schema of %s", (_, build) => {
    expect(fingerprint(build("town"))).toBe(fingerprint(build("town")));
    expect(fingerprint(build("town"))).not.toBe(fingerprint(build("city")));
  });

  test("throws on a schema that it cannot serialize", () => {
    expect(() => fingerprint({ a: { inputSchema: zod3.object({}) } })).toThrow(/"a".*inputSchema/);
    expect(() => fingerprint({ a: { description: () => "now" } })).toThrow("description is a function");
  });
});

describe("canonicalize", () => {
  test("sorts keys at every depth, keeps arrays, and does not mutate its argument", () => {
    const text = '{"name":"a","input_schema":{"required":["z","a"],"anyOf":[{"b":1,"__proto__":2}]}}';
    const original = JSON.parse(text);
    expect(JSON.stringify(canonicalize(original))).toBe(
      '{"input_schema":{"anyOf":[{"__proto__":2,"b":1}],"required":["z","a"]},"name":"a"}',
    );
    expect(JSON.stringify(original)).toBe(text);
  });

  test("keeps an SDK's non-enumerable callbacks and schema instances", () => {
    const callback = () => "done";
    const parameters = z.object({ city: z.string() });
    expect(canonicalize(zodFunction({ name: "a", parameters, function: callback })).$callback).toBe(callback);
    expect(canonicalize(tool({ inputSchema: parameters })).inputSchema).toBe(parameters);
  });
});

test.each<[string, (field: z.ZodType) => object]>([
  ["a bare record of schemas", (city) => ({ name: "find", inputSchema: { city } })],
  ["an envelope", (city) => ({ type: "function", function: { name: "find", parameters: z.object({ city }) } })],
  [
    "a schema that is a function",
    (city) => ({ name: "find", inputSchema: Object.assign(() => 0, { "~standard": city["~standard"] }) }),
  ],
])("includes a description inside %s", (_, define) => {
  const [first, same, other] = ["A", "A", "B"].map((text) => fingerprint([define(z.string().describe(text))]));
  expect(same).toBe(first);
  expect(other).not.toBe(first);
});
