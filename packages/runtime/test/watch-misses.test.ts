import { afterEach, describe, expect, test, vi } from "vitest";
import { book, createChat, createWatcher, find } from "./watcher.ts";

/** About 3,000 of Claude's tokens. */
const SYSTEM = "Let flats. ".repeat(730);
const MARKER = { cache_control: { type: "ephemeral" } };

const createRequest = (turns: string[], fields: object = {}) => ({
  ...createChat(...turns),
  system: SYSTEM,
  ...MARKER,
  ...fields,
});
const createReply = (readTokens: number, writeTokens: number, fields: object = {}) => ({
  usage: { input_tokens: 4, cache_read_input_tokens: readTokens, cache_creation_input_tokens: writeTokens },
  ...fields,
});
const FIRST = ["q1", "a1", "q2", "a2", "q3"];
const GROWN = [...FIRST, "a3", "q4"];

/** Sends each request `gapMinutes` after the last, and returns the report of the last one. */
async function getLastReport(exchanges: [request: object, reply: object | number][], gapMinutes = 0) {
  vi.useFakeTimers({ toFake: ["Date"] });
  const replies = exchanges.map(([, reply]) =>
    typeof reply === "number" ? new Response("", { status: reply }) : Response.json(reply),
  );
  const { send, reports, errors } = createWatcher({ fetch: async () => replies.shift()! });
  for (const [request] of exchanges) {
    await send(request);
    vi.setSystemTime(Date.now() + gapMinutes * 60_000);
  }
  expect(errors).toEqual([]);
  return reports.at(-1)!;
}

/** The report of `request`, sent after one that cached 3,000 tokens. */
const getNextReport = (request: object, reply: object, gapMinutes = 0) =>
  getLastReport(
    [
      [createRequest(FIRST), createReply(0, 3000)],
      [request, reply],
    ],
    gapMinutes,
  );

afterEach(() => void vi.useRealTimers());

describe("there is no miss", () => {
  test("on a first write or a hit", async () => {
    expect((await getLastReport([[createRequest(FIRST), createReply(0, 3000)]])).miss).toBeUndefined();
    expect((await getNextReport(createRequest(GROWN), createReply(3000, 10))).miss).toBeUndefined();
  });

  test("on a failed request or its retry", async () => {
    expect((await getLastReport([[createChat("Hi"), 429]])).miss).toBeUndefined();
    const retry = await getLastReport([
      [createRequest(FIRST), 429],
      [createRequest(FIRST), createReply(0, 3000)],
    ]);
    expect(retry).toMatchObject({ turn: 2, miss: undefined });
  });

  test("on a change after the last breakpoint", async () => {
    const fields = { cache_control: undefined, system: [{ type: "text", text: SYSTEM, ...MARKER }] };
    const report = await getLastReport([
      [createRequest(FIRST, fields), createReply(0, 3000)],
      [createRequest(GROWN.slice(2), fields), createReply(3000, 0)],
    ]);
    expect(report).toMatchObject({ change: { section: "messages" }, miss: undefined });
  });
});

test.each([
  ["a tool", createRequest(GROWN, { tools: [find, book] }), "prefix-changed", "tools", undefined],
  ["the system prompt", createRequest(GROWN, { system: `${SYSTEM}Now.` }), "prefix-changed", "system", undefined],
  ["a window", createRequest(GROWN.slice(2)), "prefix-changed", "messages", "dropped"],
  ["an old message", createRequest(GROWN.with(1, "[pruned]")), "prefix-changed", "messages", "rewritten"],
  ["a summary", createRequest(["We spoke of flats.", ...GROWN.slice(3)]), "prefix-changed", "messages", "compacted"],
  ["the tool choice", createRequest(GROWN, { tool_choice: { type: "any" } }), "setting-changed", "settings", undefined],
])("%s is named as the cause, with or without usage", async (_, request, cause, section, history) => {
  const expected = { change: { section }, miss: { cause, history, lostTokens: 3000 } };
  expect(await getNextReport(request, createReply(0, 3100))).toMatchObject(expected);
  const { miss } = await getLastReport([
    [createRequest(FIRST), {}],
    [request, {}],
  ]);
  expect(miss).toMatchObject({ cause, history, lostTokens: expect.closeTo(3000, -3) });
});

test.each([
  [4, "not-read"],
  [6, "expired"],
])("an unchanged prefix that is not read after %d minutes is %s", async (gapMinutes, cause) => {
  const { miss } = await getNextReport(createRequest(GROWN), createReply(0, 3010), gapMinutes);
  expect(miss).toMatchObject({ cause, lostTokens: 3000 });
});

test("an identical opening of another conversation is expected to hit", async () => {
  const exchange: [object, object] = [createRequest(["Hi"]), createReply(0, 3000)];
  expect(await getLastReport([exchange, exchange])).toMatchObject({ conversation: "2", miss: { cause: "not-read" } });
});

test("a 1-hour entry has not expired after 6 minutes", async () => {
  const fields = { cache_control: { type: "ephemeral", ttl: "1h" } };
  const { miss } = await getLastReport(
    [
      [createRequest(FIRST, fields), {}],
      [createRequest(GROWN, fields), {}],
    ],
    6,
  );
  expect(miss).toBeUndefined();
});

test.each([
  ["below-minimum", { system: "Short." }],
  ["no-breakpoint", { cache_control: undefined }],
])("a request that caches nothing is %s", async (cause, fields) => {
  const { miss } = await getLastReport([[createRequest(FIRST, fields), createReply(0, 0)]]);
  expect(miss).toMatchObject({ cause, lostTokens: 0 });
});

test("dropping the breakpoint loses the entry", async () => {
  const { miss } = await getNextReport(createRequest(GROWN, { cache_control: undefined }), createReply(0, 0));
  expect(miss).toMatchObject({ cause: "no-breakpoint", lostTokens: 3000 });
});

test("an unknown field that changed is named", async () => {
  const report = await getNextReport(
    createRequest(GROWN, { inference_geo: "us", max_tokens: 5 }),
    createReply(0, 3010),
  );
  expect(report).toMatchObject({ unknownFields: ["inference_geo"], miss: { cause: "not-read" } });
});

test.each([
  [{ diagnostics: { cache_miss_reason: { type: "tools_changed", cache_missed_input_tokens: 1 } } }, "tools_changed"],
  [{ prompt_cache_diagnostics: { type: "cache_miss", reason: "service_tier_changed" } }, "service_tier_changed"],
  [{ diagnostics: { cache_miss_reason: { type: "Prompt text, not a reason" } } }, undefined],
])("the provider's reason in %j is passed on", async (fields, providerReason) => {
  expect((await getNextReport(createRequest(GROWN), createReply(0, 3010, fields))).miss).toMatchObject({
    providerReason,
  });
});

test.each([
  [1920, undefined],
  [0, "not-read"],
])("under a forward match, reading %d of 2,010 tokens gives the cause %s", async (cachedTokens, cause) => {
  const createUsage = (cached_tokens: number) => ({
    usage: { prompt_tokens: 2010, prompt_tokens_details: { cached_tokens } },
  });
  const createBody = (turns: string[]) => ({
    model: "gpt-5",
    messages: [{ role: "system", content: SYSTEM }, ...createChat(...turns).messages],
  });
  const { miss } = await getLastReport([
    [createBody(FIRST), createUsage(0)],
    [createBody(GROWN), createUsage(cachedTokens)],
  ]);
  expect(miss?.cause).toBe(cause);
});
