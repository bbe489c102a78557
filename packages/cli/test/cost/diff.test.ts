import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import {
  createMarkedBlocks,
  MARKER,
  createRequest,
  runCommand,
  runJson,
  createTool,
  createMessages,
  createText,
} from "./support.ts";

const PREFIX = ["--provider", "prefix"];
const [a, b, c] = [createTool("a"), createTool("b"), createTool("c")];
const diffTo = (fields: object, ...flags: string[]) =>
  runJson("diff", createRequest(), createRequest(fields), ...flags);

describe("a plain forward match", () => {
  const createWithSecondTool = (second: object) =>
    createRequest({
      tools: [createTool("first", 1200), second, createTool("third", 4890)],
      system: createText(2300),
      messages: createMessages(createText(81_300)),
    });
  const before = createWithSecondTool(createTool("second", 310));

  test.each([310, 30, 5000])("editing the second of five segments to %d tokens loses 88,800", async (tokens) => {
    expect(
      await runJson("diff", before, createWithSecondTool(createTool("second", tokens, "room")), ...PREFIX),
    ).toMatchObject({
      status: 1,
      tool: "second",
      kind: "edited",
      path: "tools[1].description",
      totalTokens: 90_000,
      keptTokens: 1200,
      lostTokens: 88_800,
      editedTokens: 310,
      collateralTokens: 88_490,
    });
  });

  test("which is about 3.5 s, and 600 requests at 50 a minute for 12 minutes", async () => {
    const args = [
      before,
      createWithSecondTool(createTool("second", 310, "room")),
      ...PREFIX,
      "--rpm",
      "50",
      "--price",
      "3",
    ];
    for (const window of ["12", "12m", "720s", "0.2h"]) {
      expect(await runJson("diff", ...args, "--window", window)).toMatchObject({
        prefillSeconds: 3.552,
        requestsAffected: 600,
        dollars: expect.closeTo(600 * 0.0888 * 3),
      });
    }
    expect((await runCommand("diff", ...args, "--window", "12")).output).toMatch(
      /3\.55 s.*25,000[^]*600 [^]*\$159\.84/,
    );
    expect((await runJson("diff", ...args, "--window", "1", "--prefill", "8880")).prefillSeconds).toBe(10);
  });

  test("in 65,840 a tool at 3,940 loses 61,900, or 1,900 behind 60,000 of policy", async () => {
    const [original, edited] = ["flat", "room"].map((word) =>
      createRequest({
        tools: [createTool("x", 3940), createTool("y", 1400, word)],
        system: createText(60_000),
        messages: createMessages(createText(500)),
      }),
    );
    const toolsFirst = await runJson("diff", original!, edited!, ...PREFIX);
    expect(toolsFirst).toMatchObject({ totalTokens: 65_840, keptTokens: 3940, lostTokens: 61_900 });
    const policyFirst = await runJson("diff", original!, edited!, ...PREFIX, "--layout", "system,tools");
    expect(policyFirst).toMatchObject({ totalTokens: 65_840, keptTokens: 63_940, lostTokens: 1900 });
  });

  test("loses what map reports for the first row that differs", async () => {
    const tools = ["a", "b", "c", "d", "e"].map((name, index) => createTool(name, 50 + 10 * index));
    const { rows } = await runJson("map", createRequest({ tools }), ...PREFIX);
    const property = fc.asyncProperty(fc.shuffledSubarray(tools), async (changed) => {
      const first = tools.findIndex((one, index) => one !== changed[index]);
      const diff = await runJson("diff", createRequest({ tools }), createRequest({ tools: changed }), ...PREFIX);
      expect(diff.lostTokens).toBe(first === -1 ? 0 : rows[first].lostOnEdit);
      expect(diff.editedTokens + diff.collateralTokens + diff.keptTokens).toBe(diff.totalTokens);
    });
    await fc.assert(property, { seed: 1, numRuns: 50 });
  });
});

describe("the first difference", () => {
  const { input_schema, ...rest } = b;

  test.each([
    ["inserted", [a, createTool("new"), b, c], "new", "tools[1]", 100, 0],
    ["appended", [a, b, c, createTool("new")], "new", "tools[3]", 300, 0],
    ["removed", [a, c], "b", "tools[1]", 100, 100],
    ["removed", [a, b], "c", "tools[2]", 200, 100],
    ["reordered", [b, c, a], "a", "tools[0]", 0, 0],
    ["reordered", [c, a, b], "c", "tools[0]", 0, 0],
    ["key order only", [a, { input_schema, ...rest }, c], "b", "tools[1]", 100, 100],
    ["edited", [a, { ...b, name: "renamed" }, c], "b", "tools[1].name", 100, 100],
    [
      "edited",
      [a, { ...b, input_schema: { "x-y": 1, ...input_schema } }, c],
      "b",
      'tools[1].input_schema["x-y"]',
      100,
      100,
    ],
    ["edited", [createTool("a", 100, "room"), b, createTool("c", 100, "room")], "a", "tools[0].description", 0, 200],
  ])("is %s (%#)", async (kind, tools, name, path, keptTokens, editedTokens) => {
    expect(await diffTo({ tools }, ...PREFIX)).toMatchObject({
      status: 1,
      kind,
      tool: name,
      path,
      keptTokens,
      editedTokens,
    });
  });

  test("is none when only the form of the body changes", async () => {
    const messages = [{ content: createText(500), role: "user" }];
    const tools = [a, { ...b, ...MARKER }, c, { ...createTool("lazy"), defer_loading: true }];
    const fields = {
      tools,
      system: createMarkedBlocks(createText(2000)),
      messages,
      tool_choice: { type: "auto" },
      max_tokens: 5,
      ...MARKER,
    };
    expect(await diffTo(fields)).toMatchObject({ status: 0, kind: null, tool: null, lostTokens: 0, warnings: [] });
  });

  test("is a schema property, even one named like a marker", async () => {
    const createWithProperty = (type: string) =>
      createRequest({ tools: [{ name: "a", input_schema: { cache_control: { type } } }] });
    expect((await runJson("diff", createWithProperty("string"), createWithProperty("number"))).kind).toBe("edited");
  });

  test("is key order in a call's arguments, but not in the block around them", async () => {
    const createWithCall = (block: object) =>
      createRequest({ messages: createMessages("Hi", [block], createMarkedBlocks("Go on")) });
    const before = createWithCall({ type: "tool_use", id: "1", input: { x: 1, y: 2 } });
    const blockDiff = await runJson(
      "diff",
      before,
      createWithCall({ id: "1", input: { x: 1, y: 2 }, type: "tool_use" }),
    );
    const argumentDiff = await runJson(
      "diff",
      before,
      createWithCall({ type: "tool_use", id: "1", input: { y: 2, x: 1 } }),
    );
    expect(blockDiff.kind).toBeNull();
    expect(argumentDiff).toMatchObject({ kind: "key order only", tool: null, path: "messages[1].content[0].input" });
  });

  test("is in an OpenAI message's tool calls", async () => {
    const createWithCall = (name: string) => ({
      model: "gpt-5",
      messages: [...createMessages("Hi"), { role: "assistant", content: null, tool_calls: [{ function: { name } }] }],
    });
    expect((await runJson("diff", createWithCall("a"), createWithCall("b"))).path).toBe(
      "messages[1].tool_calls[0].function.name",
    );
  });
});

describe("anthropic", () => {
  test("keeps nothing ahead of an edited tool without an earlier breakpoint", async () => {
    const diff = await diffTo({ tools: [a, b, createTool("c", 100, "room")] }, "--price", "10");
    expect(diff).toMatchObject({ provider: "anthropic", status: 1, keptTokens: 0, lostTokens: 2800 });
    expect(diff.dollarsPerRequest).toBeCloseTo((2800 * (1.25 - 0.1) * 10) / 1e6, 8);
  });

  test.each([
    [1024, 1024],
    [1023, 0],
  ])("with a breakpoint after %d tokens keeps %d", async (tokens, keptTokens) => {
    const createWithLastTool = (last: object) =>
      createRequest({ tools: [{ ...createTool("core", tokens), ...MARKER }, b, last] });
    expect(await runJson("diff", createWithLastTool(c), createWithLastTool(a))).toMatchObject({ keptTokens });
  });

  test("loses nothing when the conversation only grew, and its marker moved on", async () => {
    const diff = await diffTo(
      { messages: createMessages(createText(500), "Yes", createMarkedBlocks("More")) },
      "--rpm",
      "5",
      "--window",
      "5",
    );
    expect(diff).toMatchObject({ status: 0, kind: "appended", keptTokens: 2800, lostTokens: 0, requestsAffected: 0 });
    expect(diff.warnings).toEqual([]);
  });

  test("warns when it grew past the lookback", async () => {
    const createGrownFields = (count: number) => ({
      messages: createMessages(createText(500), ...Array(count - 1).fill("Yes"), createMarkedBlocks("More")),
    });
    expect((await diffTo(createGrownFields(19))).warnings).toEqual([]);
    expect(await diffTo(createGrownFields(20))).toMatchObject({
      status: 0,
      warnings: [expect.stringContaining("miss 2,800")],
    });
  });

  test("loses nothing behind the last breakpoint, also within a message", async () => {
    const createQuestion = (word: string) =>
      createRequest({
        messages: createMessages([...createMarkedBlocks(createText(500)), { type: "text", text: createText(9, word) }]),
      });
    const diff = await runJson("diff", createQuestion("flat"), createQuestion("room"));
    expect(diff).toMatchObject({ status: 0, kind: "edited", keptTokens: 2800, lostTokens: 0, uncachedTokens: 9 });
  });

  test("reports that nothing was cached", async () => {
    const createUnmarkedRequest = (tools: object[]) => createRequest({ tools, messages: createMessages("Hi") });
    const { status, output } = await runCommand("diff", createUnmarkedRequest([a, b]), createUnmarkedRequest([b, a]));
    expect(status).toBe(0);
    expect(output).toMatch(/Nothing was cached[^]*tool a reordered[^]*no cache breakpoint/);
  });

  test("loses the messages to tool_choice, and everything to the model", async () => {
    const before = createRequest({ system: createMarkedBlocks(createText(2000)) });
    const forced = { ...before, tool_choice: { type: "any" } };
    expect(await runJson("diff", before, forced)).toMatchObject({
      path: "tool_choice",
      keptTokens: 2300,
      lostTokens: 500,
    });
    expect(await runJson("diff", before, forced, ...PREFIX)).toMatchObject({ kind: null, lostTokens: 0 });
    expect(await diffTo({ model: "claude-opus-5" }, ...PREFIX)).toMatchObject({ path: "model", keptTokens: 0 });
  });

  test("prices each span at its own TTL, unless a flag overrides it", async () => {
    const system = [{ type: "text", text: createText(2000), cache_control: { type: "ephemeral", ttl: "1h" } }];
    const args = [createRequest({ system }), createRequest({ system, tools: [] }), "--price", "1000000"];
    expect((await runJson("diff", ...args)).dollarsPerRequest).toBeCloseTo(2300 * 2 + 500 * 1.25 - 280);
    const overridden = await runJson("diff", ...args, "--write-multiplier", "1", "--read-multiplier", "0.5");
    expect(overridden.dollarsPerRequest).toBeCloseTo(1400);
  });

  test("takes a continued thread to have its tools", async () => {
    const next = {
      model: "claude-sonnet-5",
      thread: { type: "continue", previous_message_id: "m" },
      messages: createMessages(createMarkedBlocks("Go")),
    };
    expect(await runJson("diff", createRequest(), next)).toMatchObject({
      status: 0,
      kind: "appended",
      section: "messages",
    });
  });
});

test.each([
  ["gpt-4o", 2176],
  ["gpt-5.5", 2048],
  ["gpt-5.6", 0],
])("%s keeps %d of 2,200 leading tokens", async (model, keptTokens) => {
  const createQuestion = (question: string) => ({
    model,
    messages: [{ role: "system", content: createText(2200) }, ...createMessages(question)],
  });
  expect(await runJson("diff", createQuestion("Hi"), createQuestion("Hello"))).toMatchObject({
    provider: "openai",
    keptTokens,
  });
});

test("OpenAI's explicit mode caches up to its markers only", async () => {
  const content = [{ type: "input_text", text: createText(2200), prompt_cache_breakpoint: { mode: "explicit" } }];
  const createQuestion = (question: string) => ({
    model: "gpt-5.6",
    prompt_cache_options: { mode: "explicit" },
    input: [{ role: "developer", content }, ...createMessages(question)],
  });
  expect(await runJson("diff", createQuestion("Hi"), createQuestion("Hello"))).toMatchObject({
    status: 0,
    keptTokens: 2200,
  });
});

describe("a tool name with markup is escaped", () => {
  const name = "`x` | [a](b) <img>\n# \u001b[2J\u202e";
  const args = [createRequest(), createRequest({ tools: [{ name, input_schema: {} }, a, b, c] })];

  test("in Markdown", async () => {
    const { output } = await runCommand("diff", ...args, "--format", "markdown");
    expect(output).toContain("tool `` `x` | [a](b) <img>\\u000a# \\u001b[2J\\u202e `` inserted at `tools[0]`.");
    expect(output).toContain("| Lost | 2,800 | tokens |");
  });

  test("in a terminal", async () => {
    for (const { raw } of [
      await runCommand("diff", ...args),
      await runCommand("map", args[1]!),
      await runCommand("replay", args),
    ]) {
      expect(raw).toContain("<img>\\u000a# \\u001b[2J\\u202e");
      expect(raw).not.toContain("\u001b[2J");
    }
  });
});

test.each([
  [["--rpm", "5"], "--rpm and --window must be given together"],
  [["--rpm", "5", "--window", "soon"], "--window must be minutes"],
  [["--price", "3,50"], "--price must be a plain number"],
  [["--prefill", "0"], "1 or more"],
  [["--provider", "vllm"], "--provider must be one of"],
  [["--layout", "tools,tools"], "--layout must order"],
  [["--format", "xml"], "--format must be one of"],
  [["third.json"], "Expected two captured requests"],
])("rejects %j", async (flags, message) => {
  await expect(runCommand("diff", createRequest(), createRequest(), ...flags)).rejects.toThrow(message);
});
