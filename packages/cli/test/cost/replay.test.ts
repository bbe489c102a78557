import { expect, test } from "vitest";
import {
  createMarkedBlocks,
  MARKER,
  createRequest,
  runCommand,
  runJson,
  saveLines,
  createTool,
  createMessages,
  createText,
} from "./support.ts";

const core = createTool("core", 2000);
const extra = createTool("extra", 500);

/** Each turn adds 200 tokens to a history of 100, behind a system prompt of 1,000. */
function saveConversation(toolsByTurn: object[][], fields: (turn: number) => object = () => MARKER): string {
  return saveLines(
    toolsByTurn.map((tools, turn) =>
      createRequest({
        tools,
        system: createText(1000),
        messages: createMessages(...Array(1 + 2 * turn).fill(createText(100))),
        ...fields(turn),
      }),
    ),
  );
}

test("prices a conversation as sent, as a core with a tail, and frozen", async () => {
  // The prompts have 3,100, 3,300, 4,000 and 4,200 tokens.
  const file = saveConversation([[core], [core], [extra, core], [extra, core]]);
  const replay = await runJson("replay", file, "--price", "2");

  expect(replay.asSent).toMatchObject({ prefixTokens: 14_600, readTokens: 3100 + 4000, writtenTokens: 7500 });
  expect(replay.asSent.hitRate).toBe(7100 / 14_600);
  expect(replay.asSent.cost).toBeCloseTo(7100 * 0.1 + 7500 * 1.25);
  expect(replay.asSent.dollars).toBeCloseTo((10_085 * 2) / 1e6, 8);
  expect(replay.coreAndTail).toMatchObject({ coreTools: ["core"], readTokens: 3100 + 2000 + 4000 });
  expect(replay.frozen).toMatchObject({
    tools: ["core", "extra"],
    prefixTokens: 15_600,
    readTokens: 3600 + 3800 + 4000,
  });
  expect(replay.breaks).toMatchObject([
    { turn: 3, line: 3, lostTokens: 3300, change: { tool: "extra", kind: "inserted" } },
  ]);

  // Carrying `extra` through two turns is a write and a read. The change wrote 3,300 again, and `extra` once.
  expect(replay.toolChangeRate).toBe(1 / 3);
  expect(replay.breakEvenRate).toBeCloseTo(((1 / 3) * (500 * 1.25 + 500 * 0.1)) / ((3300 + 500) * 1.15));
  expect((await runCommand("replay", file)).output).toMatchInlineSnapshot(`
    "4 turns under anthropic, claude-sonnet-5

                                   Hit rate  Prefix    Read  Written    Cost
    As sent                           48.6%  14,600   7,100    7,500  10,085
    Stable core (1 tool) and tail     62.3%  14,600   9,100    5,500   7,785
    Frozen union (2 tools)            73.1%  15,600  11,400    4,200   6,390

    1 turn broke the cache:
    Turn   Lost  Request           Cause
       3  3,300  capture-1.json:3  tool extra inserted at tools[0]
          + {"name":"extra","description":" flat flat flat flat flat flat flat flat flat flat flat flat flat flat flat f…

    The tools changed on 1 of 3 later turns (33.3%). Freezing them is cheaper above 5.1% of turns.

    Warning: Writes are paid for and never read: 200 of the 7,500 tokens written as sent.
    Not every request has a time, so no entry expires.
    Cost is in uncached input tokens. --price converts it to dollars.
    Token counts are estimates (o200k_base)."
  `);
});

test("finds that freezing costs more for a large tool that is rarely sent", async () => {
  const toolsByTurn = [...Array(9).fill([core]), [core, createTool("huge", 90_000)]];
  const replay = await runJson("replay", saveConversation(toolsByTurn));
  expect(replay.frozen.cost).toBeGreaterThan(replay.asSent.cost);
  expect(replay.breakEvenRate).toBeGreaterThan(replay.toolChangeRate);
});

test("reads an older entry when the tools change back", async () => {
  const { breaks } = await runJson("replay", saveConversation([[core], [core, extra], [core]]));
  expect(breaks).toMatchObject([{ lostTokens: 3100 }, { lostTokens: 3800 - 3100 }]);
});

test("has no warning for a conversation that only grows", async () => {
  const file = saveConversation([[core], [core], [core]]);
  expect(await runJson("replay", file)).toMatchObject({ status: 0, breaks: [], warnings: [], breakEvenRate: null });
  expect((await runCommand("replay", file)).output).toMatch(/No turn broke the cache[^]*never changed/);
});

test("warns when writes are paid for and never read", async () => {
  const file = saveConversation([[core], [core], [core]], (turn) => ({
    system: createMarkedBlocks(createText(999) + createText(1, "xyz"[turn])),
  }));
  const replay = await runJson("replay", file);
  expect(replay.asSent).toMatchObject({
    hitRate: 0,
    writtenTokens: 9000,
    unreadWriteTokens: 6000,
    unreadWriteCost: 1500,
  });
  expect(replay.warnings).toEqual([expect.stringContaining("paid for and never read: 6,000 of the 9,000")]);
  expect((await runJson("replay", file, "--provider", "prefix")).warnings).toEqual([]);
});

test("shows what a first breakpoint would save, and claims no gain for freezing alone", async () => {
  const replay = await runJson(
    "replay",
    saveConversation([[core], [core, extra], [core]], () => ({})),
  );
  expect(replay).toMatchObject({
    asSent: { readTokens: 0 },
    coreAndTail: { readTokens: 4000 },
    frozen: { readTokens: 5000 },
    breakEvenRate: null,
    warnings: [expect.stringContaining("no cache breakpoint")],
  });
});

test("misses an entry beyond the lookback, in which parallel calls are one position", async () => {
  const saveGrownConversation = (type: string) => {
    const blocks = Array.from({ length: 30 }, (_, id) => ({ type, id }));
    return saveLines([
      createRequest(),
      createRequest({ messages: createMessages(createText(500), blocks, createMarkedBlocks("More")) }),
    ]);
  };
  expect((await runJson("replay", saveGrownConversation("document"))).breaks).toMatchObject([
    { lostTokens: 2800, change: null },
  ]);
  expect((await runJson("replay", saveGrownConversation("document"), "--lookback", "40")).breaks).toEqual([]);
  expect((await runJson("replay", saveGrownConversation("tool_use"))).breaks).toEqual([]);
});

test("keeps leading tools under a forward match, so that a tail is cheaper", async () => {
  const replay = await runJson("replay", saveConversation([[core], [extra, core]]), "--provider", "prefix");
  expect([replay.asSent, replay.coreAndTail, replay.frozen].map((bill) => bill.readTokens)).toEqual([0, 2000, 3600]);
});

test("joins the turns of a conversation that the server stores", async () => {
  const first = { model: "gpt-5.6", instructions: createText(2000), input: createText(100) };
  const replay = await runJson(
    "replay",
    saveLines([first, { ...first, input: createText(50), previous_response_id: "r" }]),
  );
  expect(replay).toMatchObject({ asSent: { prefixTokens: 4250, readTokens: 2100 }, breaks: [] });
});
