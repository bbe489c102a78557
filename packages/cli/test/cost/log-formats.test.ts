import { brotliCompressSync, gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { stringify as stringifyYaml } from "yaml";
import {
  createMessages,
  createText,
  createTool,
  MARKER,
  runCommand,
  runJson,
  saveCapture,
  saveLines,
} from "./support.ts";

const ORIGIN = "https://api.example.test";
const url = `${ORIGIN}/v1/messages`;

/** Turn 2 hits, turn 3 has an edited tool, and turn 4 is sent after the entry has expired. */
const TURNS = [
  { minute: 0, word: "flat", read: 0, write: 2100 },
  { minute: 1, word: "flat", read: 2100, write: 200 },
  { minute: 2, word: "room", read: 0, write: 2500 },
  { minute: 30, word: "room", read: 0, write: 2700 },
].map(({ minute, word, read, write }, index) => ({
  time: new Date(Date.UTC(2027, 0, 1, 12, minute)),
  body: {
    model: "claude-sonnet-5",
    tools: [createTool("a", 2000, word)],
    messages: createMessages(
      ...Array.from({ length: 1 + 2 * index }, (_, message) => createText(99) + createText(1, "abcdefg"[message])),
    ),
    ...MARKER,
  },
  reply: { usage: { input_tokens: 0, cache_read_input_tokens: read, cache_creation_input_tokens: write } },
  read,
  write,
}));
type Turn = (typeof TURNS)[number];
const json = JSON.stringify;

const createHarEntry = ({ time, body, reply }: Turn) => ({
  startedDateTime: time,
  request: { method: "POST", url, postData: { text: json(body) } },
  response: { status: 200, content: { text: `event: message_start\ndata: ${json({ message: reply })}\n\n` } },
});
const createLiteLlmRecord = ({ time, body: { model, messages, ...model_parameters }, read, write }: Turn) => ({
  call_type: "acompletion",
  startTime: time.getTime() / 1000,
  status: "success",
  model,
  messages,
  model_parameters,
  response: {
    usage: { prompt_tokens: read + write, cache_read_input_tokens: read, cache_creation_input_tokens: write },
  },
});
const createSpanAttributes = ({ body, read, write }: Turn) => ({
  "gen_ai.operation.name": "chat",
  "gen_ai.request.model": body.model,
  "gen_ai.tool.definitions": json(body.tools),
  "gen_ai.input.messages": json(
    body.messages.map(({ role, content }) => ({ role, parts: [{ type: "text", content }] })),
  ),
  "gen_ai.usage.input_tokens": read + write,
  "gen_ai.usage.cache_read.input_tokens": read,
  "gen_ai.usage.cache_creation.input_tokens": write,
});

const LOGS: Record<string, () => string> = {
  "a HAR file, out of order and with other traffic": () => {
    const others = [
      { request: { method: "OPTIONS", url }, response: { status: 204 } },
      { request: { method: "POST", url: `${ORIGIN}/track`, postData: { text: "a=b" } } },
      { request: { method: "POST", url: `${url}/count_tokens`, postData: { text: json(TURNS[0]!.body) } } },
    ];
    return saveCapture({ log: { entries: [...others, ...TURNS.map(createHarEntry).reverse()] } }, "har");
  },
  "a Polly recording with compressed replies": () => {
    const entries = TURNS.map((turn) => {
      const content = { encoding: "base64", text: json([brotliCompressSync(json(turn.reply)).toString("base64")]) };
      return { ...createHarEntry(turn), response: { status: 200, content } };
    });
    return saveCapture({ log: { entries } }, "har");
  },
  "a JSON cassette": () =>
    saveCapture({
      interactions: TURNS.map(({ time, body, reply }) => ({
        request: { method: "POST", url, body: json(body) },
        response: { status: 200, headers: { date: time.toUTCString() }, body: json(reply) },
      })),
    }),
  "a VCR.py cassette with binary replies": () => {
    const interactions = TURNS.map(({ time, body, reply }) => ({
      request: { method: "POST", uri: url, body: json(body) },
      response: {
        status: { code: 200 },
        headers: { Date: [time.toUTCString()] },
        body: { string: gzipSync(json(reply)) },
      },
    }));
    return saveCapture(stringifyYaml({ interactions }, { customTags: ["binary"] }), "yaml");
  },
  "a YAML cassette with parsed bodies": () => {
    const interactions = TURNS.map(({ time, body, reply }) => ({
      request: { method: "POST", uri: url, body: { type: "json", content: body } },
      response: { status: 200, body: { type: "json", content: reply } },
      recorded_at: time.toISOString(),
    }));
    return saveCapture(`\uFEFF${stringifyYaml({ interactions }).replaceAll("\n", "\r\n")}`, "yml");
  },
  "a nock recording": () =>
    saveCapture(
      TURNS.map(({ time, body, reply }) => ({
        scope: ORIGIN,
        method: "POST",
        path: "/v1/messages",
        body,
        status: 200,
        response: [gzipSync(json(reply)).toString("hex")],
        rawHeaders: ["Date", time.toUTCString()],
      })),
    ),
  "AI SDK devtools": () =>
    saveCapture({
      runs: [],
      steps: TURNS.map(({ time, body, read, write }) => ({
        started_at: time,
        input: "{}",
        raw_request: json(body),
        usage: json({ inputTokens: { total: read + write, cacheRead: read, cacheWrite: write } }),
      })),
    }),
  "LiteLLM records": () => saveLines(TURNS.map(createLiteLlmRecord)),
  "Langfuse observations": () => {
    const data = TURNS.map(({ time, body: { model, ...input }, read, write }) => ({
      type: "GENERATION",
      traceId: "1",
      startTime: time,
      model,
      input,
      usageDetails: { input: 0, input_cached_tokens: read, input_cache_creation: write },
    }));
    return saveCapture({ data: [{ type: "SPAN", traceId: "1", input: "Hi" }, ...data] });
  },
  "a Helicone export": () =>
    saveLines(
      TURNS.map(({ time, body, reply }) => ({ request_created_at: time, request_body: body, response_body: reply })),
    ),
  "Bedrock invocation logs": () =>
    saveLines(
      TURNS.map(({ time, body: { model, ...inputBodyJson }, reply }) => ({
        timestamp: time,
        modelId: model,
        input: { inputBodyJson },
        output: { outputBodyJson: [{ message: reply }] },
      })),
    ),
  "OTLP spans": () => {
    const spans = TURNS.map((turn) => ({
      startTimeUnixNano: `${turn.time.getTime()}000000`,
      attributes: Object.entries(createSpanAttributes(turn)).map(([key, value]) => ({
        key,
        value: typeof value === "number" ? { intValue: String(value) } : { stringValue: value },
      })),
    }));
    return saveCapture({ resourceSpans: [{ scopeSpans: [{ spans: [{ name: "GET", attributes: [] }, ...spans] }] }] });
  },
  "a capture with times and usage": () =>
    saveLines(
      TURNS.map(({ time, body, read, write }) => ({
        timestamp: time,
        request: body,
        usage: { inputTokens: read + write, cacheReadTokens: read, cacheWriteTokens: write },
      })),
    ),
};

const EXPECTED_BREAKS = [
  { turn: 3, cause: "prefix-changed", lostTokens: 2300, change: { tool: "a", kind: "edited" } },
  { turn: 4, cause: "expired", lostTokens: 2500 },
];

test.each(Object.entries(LOGS))("replay reads the requests, times and usage of %s", async (_, saveLog) => {
  const replay = await runJson("replay", saveLog());
  const bill = { prefixTokens: 9600, readTokens: 2100, writtenTokens: 7500 };
  expect(replay).toMatchObject({ turns: 4, conversations: 1, recorded: bill, asSent: bill, breaks: EXPECTED_BREAKS });
});

test.each([
  [
    "OpenAI",
    () => saveLines(TURNS.map(({ body }) => ({ custom_id: "1", method: "POST", url: "/v1/chat/completions", body }))),
  ],
  ["Anthropic", () => saveCapture({ requests: TURNS.map(({ body }) => ({ custom_id: "1", params: body })) })],
  ["Bedrock", () => saveLines(TURNS.map(({ body }) => ({ recordId: "1", modelInput: body })))],
])("replay reads a batch for %s", async (_, saveBatch) => {
  expect(await runJson("replay", saveBatch())).toMatchObject({
    turns: 4,
    recorded: null,
    breaks: [EXPECTED_BREAKS[0]],
  });
});

test("replay merges several files by time, and skips failed requests", async () => {
  const failed = { ...createHarEntry(TURNS[1]!), response: { status: 429 } };
  const har = { log: { entries: [failed, createHarEntry(TURNS[1]!), createHarEntry(TURNS[3]!)] } };
  const replay = await runJson("replay", har, saveLines([TURNS[0]!, TURNS[2]!].map(createLiteLlmRecord)));
  expect(replay).toMatchObject({
    turns: 4,
    breaks: EXPECTED_BREAKS,
    notes: expect.arrayContaining(["Skipped: 1 failed request."]),
  });
});

test("diff finds a tool edit in two LiteLLM records, and in two entries of a HAR file", async () => {
  const expected = { status: 1, tool: "a", path: "tools[0].description" };
  expect(await runJson("diff", createLiteLlmRecord(TURNS[1]!), createLiteLlmRecord(TURNS[2]!))).toMatchObject(expected);
  const file = saveCapture({ log: { entries: TURNS.map(createHarEntry) } });
  expect((await runJson("replay", file)).breaks[0].location).toBe(`${file}#3`);
  expect(await runJson("diff", `${file}#2`, `${file}#3`)).toMatchObject(expected);
  await expect(runCommand("map", `${file}#5`)).rejects.toThrow("holds 4 requests");
});

describe("an MCP tools/list result", () => {
  const createList = (...names: string[]) => ({
    tools: names.map((name) => ({ name, title: names.join(), inputSchema: {} })),
  });

  test("is compared under a forward match, with or without its envelope", async () => {
    const diff = await runJson("diff", createList("a", "b", "c"), {
      jsonrpc: "2.0",
      id: 1,
      result: createList("a", "c", "b"),
    });
    expect(diff).toMatchObject({ status: 1, provider: "prefix", kind: "reordered", path: "tools[1]" });
    expect((await runJson("diff", createList("a"), createList("a", "b"))).status).toBe(0);
  });

  test("takes the rules of --model", async () => {
    expect((await runJson("map", createList("a"), "--model", "claude-opus-5")).provider).toBe("anthropic");
  });
});

const [first] = TURNS as [Turn];
const toolCall = { role: "assistant", tool_calls: [{ id: "1", function: { name: "a" } }] };

test.each<[string, object, string]>([
  ["LiteLLM, without parameters", { ...createLiteLlmRecord(first), model_parameters: undefined }, '"model_parameters"'],
  [
    "LiteLLM, redacted",
    { ...createLiteLlmRecord(first), messages: createMessages("redacted-by-litellm") },
    "text that LiteLLM",
  ],
  ["Langfuse, without tools", { traceId: "1", model: "gpt-5", input: [toolCall] }, "the tools that its messages call"],
  ["Langfuse, with text as input", { traceId: "1", model: "gpt-5", input: "Hi" }, 'the messages in "input"'],
  ["devtools", { steps: [{ raw_request: null }] }, '"raw_request"'],
  ["HAR", { log: { entries: [{ request: { method: "POST", url }, response: { status: 200 } }] } }, "the body"],
  ["Helicone", { request_body: {} }, '"request_body"'],
  ["Bedrock", { modelId: "m", input: { inputBodyS3Path: "s3://a" } }, '"input.inputBodyJson"'],
  ["a span", { attributes: { "gen_ai.operation.name": "chat" } }, '"gen_ai.input.messages"'],
  ["MCP", { tools: [{ name: "a", inputSchema: {} }], nextCursor: "2" }, "the pages after"],
])("an incomplete record of %s is an error", async (_, record, missing) => {
  await expect(runCommand("map", record)).rejects.toThrow(`:1: this record lacks part of the request: ${missing}`);
});

test("a record of an unknown format is not read without its tools", async () => {
  const record = { model: "gpt-5", messages: createMessages("Hi"), invocation_params: { tools: first.body.tools } };
  await expect(runCommand("map", record)).rejects.toThrow('with tools under "invocation_params"');
});

test("invalid YAML is an error with its line", async () => {
  const file = saveCapture('interactions:\n- request:\n    body: "{', "yaml");
  await expect(runCommand("map", file)).rejects.toThrow(`${file}:3: this is not valid YAML`);
});

test("a body with a trace id is not taken for a log record", async () => {
  const body = { model: "gpt-5", trace_id: "1", tools: [{ type: "function", name: "a" }], input: "Hi" };
  expect((await runJson("map", body)).rows).toMatchObject([{ name: "a" }, { name: "user" }]);
});
