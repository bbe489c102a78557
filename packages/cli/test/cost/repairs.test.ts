import * as fc from "fast-check";
import { expect, test } from "vitest";
import {
  createMessages,
  createRequest,
  createText,
  createTool,
  MARKER,
  runCalibrated,
  runCommand,
  runJson,
  saveLines,
} from "./support.ts";

/** The history at `turn`, from 0. Every message has 100 tokens. */
function createHistory(turn: number, user = "flat") {
  const texts = Array.from(
    { length: 1 + 2 * turn },
    (_, index) => createText(1, "abcdefghijk"[index]) + createText(99, user),
  );
  return createMessages(...texts);
}

/** Four turns with 2,000 tokens of system prompt and no tools, unless `getFields` overrides them. */
function saveConversation(getFields: (turn: number) => object): string {
  return saveLines(
    [0, 1, 2, 3].map((turn) =>
      createRequest({ tools: [], messages: createHistory(turn), ...MARKER, ...getFields(turn) }),
    ),
  );
}

const getClockFields = (turn: number) => ({ system: `${createText(1998)}\n${turn}` });
const getWindowFields = (turn: number) => ({ messages: createHistory(turn).slice(-3) });

test("prices a stable system prompt, with each changed line sent as a message", async () => {
  const replay = await runJson("replay", saveConversation(getClockFields));
  expect(replay).toMatchObject({
    asSent: { prefixTokens: 9600, readTokens: 0 },
    stableSystem: { prefixTokens: 9600 + 1 + 2 + 3, readTokens: 2100 + 2301 + 2502 },
    appendOnlyHistory: null,
    allRepairs: null,
  });
  expect(replay.breaks[0]).toMatchObject({
    turn: 2,
    cause: "prefix-changed",
    excerpt: { after: expect.stringMatching(/\n1$/) },
  });
});

test("prices a sliding window as one conversation, and its append-only history", async () => {
  const file = saveConversation(getWindowFields);
  expect(await runJson("replay", file)).toMatchObject({
    conversations: 1,
    breaks: [3, 4].map((turn) => ({ turn, history: "dropped", lostTokens: 2300 })),
    asSent: { readTokens: 2100, maxPromptTokens: 2300 },
    appendOnlyHistory: { readTokens: 2100 + 2300 + 2500, maxPromptTokens: 2700 },
    stableSystem: null,
  });
  expect((await runCommand("replay", file)).output).toMatch(
    /Append-only history +71\.9%[^]*history dropped at messages\[0\]/,
  );
});

test("prices all repairs together, where neither helps alone", async () => {
  const replay = await runJson(
    "replay",
    saveConversation((turn) => ({ ...getClockFields(turn), ...getWindowFields(turn) })),
  );
  expect(replay).toMatchObject({
    stableSystem: { readTokens: 2100 },
    appendOnlyHistory: { readTokens: 0 },
    allRepairs: { readTokens: 2100 + 2301 + 2502 },
  });
});

test("separates interleaved users, and reports where their prefixes diverge", async () => {
  const bodies = [0, 1].flatMap((turn) =>
    ["Ann", "Bob"].map((user) =>
      createRequest({
        tools: [{ ...createTool("a", 1500), ...MARKER }],
        system: `You help ${user}.`,
        messages: createHistory(turn),
        ...MARKER,
      }),
    ),
  );
  const replay = await runJson("replay", saveLines(bodies));
  expect(replay.requests.map((request: { conversation: number }) => request.conversation)).toEqual([1, 2, 1, 2]);
  expect(replay).toMatchObject({
    breaks: [],
    divergences: [{ turn: 2, sharedTokens: 1500, excerpt: { before: "You help Ann.", after: "You help Bob." } }],
  });
});

test("gives the cause of turns that cache nothing", async () => {
  const { output } = await runCommand(
    "replay",
    saveConversation(() => ({ system: "Short." })),
  );
  expect(output).toContain("4 turns read nothing: the prefix is below the cacheable minimum.");
});

test("lets entries expire after the TTL, which a read renews", async () => {
  const file = saveLines([0, 4, 8, 14].map((minute) => ({ timestamp: 1.8e9 + 60 * minute, request: createRequest() })));
  expect((await runJson("replay", file)).breaks).toMatchObject([{ turn: 4, cause: "expired" }]);
  expect((await runJson("replay", file, "--ttl", "10m")).breaks).toEqual([]);
});

test("the second of two requests reads what diff says is kept", async () => {
  const block = fc.record({ word: fc.constantFrom("flat", "room"), isMarked: fc.boolean() });
  const request = fc.array(block, { minLength: 1, maxLength: 5 }).map((blocks) => {
    const contents = blocks.map(({ word, isMarked }) => [
      { type: "text", text: createText(300) + createText(300, word), ...(isMarked && MARKER) },
    ]);
    return createRequest({ messages: createMessages(...contents) });
  });
  const property = fc.asyncProperty(
    request,
    request,
    fc.constantFrom("claude-sonnet-5", "gpt-5", "gpt-5.6"),
    async (before, after, model) => {
      const { keptTokens } = await runJson("diff", before, after, "--model", model);
      const { asSent } = await runJson("replay", [before, after], "--model", model);
      expect(asSent.readTokens).toBe(keptTokens);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 150 });
});

test.each([
  ["claude-sonnet-4-5", 2800 * 1.17 + 496],
  ["claude-opus-5-5", 2800 * 1.5 + 286],
  ["gpt-5", 2800],
])("estimates allow for the tokenizer and tool-use overhead of %s", async (model, tokens) => {
  const { raw } = await runCalibrated("map", createRequest({ model }), "--format", "json");
  expect(JSON.parse(raw).totalTokens).toBe(Math.round(tokens));
});

test.each([
  [5000, 5000],
  [7, 4554],
])("a recorded size of %d tokens gives an estimate of %d", async (input_tokens, totalTokens) => {
  const record = { request: createRequest(), usage: { input_tokens } };
  expect(JSON.parse((await runCalibrated("map", record, "--format", "json")).raw)).toMatchObject({ totalTokens });
  expect(JSON.parse((await runCalibrated("replay", record, "--format", "json")).raw).asSent.prefixTokens).toBe(
    totalTokens,
  );
});
