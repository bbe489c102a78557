import { crc32 } from "node:zlib";
import { AnthropicBedrock } from "@anthropic-ai/bedrock-sdk";
import { describe, expect, test, vi } from "vitest";
import { fingerprint } from "../src/index.ts";
import { CLIENTS, gemini } from "./clients.ts";
import { createStubProvider, STUB_USAGE } from "./stub-provider.ts";
import { BASE_REQUEST, book, createChat, createWatcher, ENDPOINT, find, POST } from "./watcher.ts";

describe.each([false, true])("real clients, streaming: %s", (stream) => {
  test.each(Object.entries(CLIENTS))("%s", async (_, client) => {
    const requests = [
      BASE_REQUEST,
      { ...BASE_REQUEST, turns: ["Hi", "Hello", "More"] },
      { ...BASE_REQUEST, tools: [book, find], turns: ["Hi", "Hello", "More"] },
    ];
    const { fetch, bodies, waitForReports, errors } = createWatcher();
    const unwatched = createStubProvider();
    for (const next of requests) {
      expect(await client(fetch, { ...next, stream })).toBe("Héllo");
      await client(unwatched.fetch, { ...next, stream });
    }
    const reports = await waitForReports(3);

    expect(bodies).toEqual(unwatched.bodies);
    expect(reports).toMatchObject([
      { ...STUB_USAGE, conversation: "1", turn: 1, status: 200, change: undefined },
      { ...STUB_USAGE, conversation: "1", turn: 2, change: undefined },
      { ...STUB_USAGE, turn: 3, change: { kind: "reordered", tool: "find_flat", path: "tools[0]" } },
    ]);
    expect(reports.map((report) => report.fingerprint)).toEqual(
      bodies.map((body) => fingerprint(JSON.parse(body).tools)),
    );
    expect(errors).toEqual([]);
  });

  test("Gemini, whose model is in the URL", async () => {
    const { fetch, waitForReports } = createWatcher();
    await gemini(fetch, { ...BASE_REQUEST, stream });
    await gemini(fetch, { ...BASE_REQUEST, stream, tools: [find], turns: ["Hi", "Hello", "More"] });
    expect((await waitForReports(2))[1]).toMatchObject({
      model: "gemini-2.5-flash",
      cacheReadTokens: 700,
      cacheWriteTokens: undefined,
      change: { kind: "removed", tool: "book_viewing" },
    });
  });
});

describe("usage", () => {
  test("is read from Bedrock's binary frames", async () => {
    const payload = '{"usage":{"inputTokens":100,"cacheReadInputTokens":700,"cacheWriteInputTokens":200}}';
    const frame = Buffer.concat([Buffer.from([0, 0, 0xff, 0xc3, 0x7b]), Buffer.from(payload), Buffer.from([0xe2, 1])]);
    const headers = { "content-type": "application/vnd.amazon.eventstream" };
    const { fetch, waitForReports } = createWatcher({ fetch: async () => new Response(frame, { headers }) });
    const body = JSON.stringify({ messages: [{ role: "user", content: [{ text: "Hi" }] }] });
    await (await fetch("https://bedrock.example.test/model/claude-v1%3A0/converse-stream", { body })).arrayBuffer();
    expect(await waitForReports(1)).toMatchObject([{ ...STUB_USAGE, format: "bedrock", model: "claude-v1:0" }]);
  });

  test("is not taken from what the model wrote", async () => {
    const usage = { input_tokens: 1, cache_read_input_tokens: 2 };
    const reply = { usage, content: [{ text: JSON.stringify({ usage: { cache_read_input_tokens: 9 } }) }] };
    const { send } = createWatcher({ fetch: async () => Response.json(reply) });
    expect(await send(createChat("Hi"))).toMatchObject({
      inputTokens: 3,
      cacheReadTokens: 2,
      cacheWriteTokens: undefined,
    });
  });

  test("is read from the base64 events that @anthropic-ai/bedrock-sdk streams", async () => {
    const usage = { input_tokens: 100, cache_read_input_tokens: 700, cache_creation_input_tokens: 200 };
    const events = [{ type: "message_start", message: { id: "msg_1", content: [], usage } }, { type: "message_stop" }];
    const bytes = Buffer.concat(events.map(encodeBedrockEvent));
    const chunks = Array.from({ length: Math.ceil(bytes.length / 7) }, (_, index) =>
      bytes.subarray(7 * index, 7 * index + 7),
    );
    const headers = { "content-type": "application/vnd.amazon.eventstream" };
    const { fetch, waitForReports } = createWatcher({
      fetch: async () => new Response(ReadableStream.from(chunks), { headers }),
    });

    const client = new AnthropicBedrock({ fetch, skipAuth: true, baseURL: "https://bedrock.example.test" });
    const model = "us.anthropic.claude-opus-4-7-v1:0";
    const stream = await client.messages.create({
      model,
      max_tokens: 9,
      messages: [{ role: "user", content: "Hi" }],
      stream: true,
    });
    expect(await Array.fromAsync(stream)).toEqual(events);
    expect(await waitForReports(1)).toMatchObject([{ ...STUB_USAGE, model }]);
  });
});

/** One frame of AWS's event stream encoding. */
function encodeBedrockEvent(event: object): Buffer {
  const headers = Object.entries({ ":event-type": "chunk", ":message-type": "event" }).flatMap(([name, value]) => [
    Buffer.from([name.length, ...Buffer.from(name), 7, 0, value.length]),
    Buffer.from(value),
  ]);
  const payload = Buffer.from(JSON.stringify({ bytes: btoa(JSON.stringify(event)), p: "abc" }));
  const frame = Buffer.concat([Buffer.alloc(12), ...headers, payload, Buffer.alloc(4)]);
  frame.writeUInt32BE(frame.length, 0);
  frame.writeUInt32BE(frame.length - payload.length - 16, 4);
  frame.writeUInt32BE(crc32(frame.subarray(0, 8)), 8);
  frame.writeUInt32BE(crc32(frame.subarray(0, -4)), frame.length - 4);
  return frame;
}

describe("the request and its response", () => {
  test("pass through, and the request is sent before anything is parsed", async () => {
    const response = Response.json({});
    const inner = vi.fn(async () => response);
    const conversation = vi.fn(() => undefined);
    const pending = createWatcher({ fetch: inner, conversation }).fetch(ENDPOINT, POST);
    expect(inner).toHaveBeenCalledOnce();
    expect((inner.mock.calls[0] as unknown[])[1]).toBe(POST);
    expect(conversation).not.toHaveBeenCalled();
    expect(await (await pending).json()).toEqual({});
  });

  test("are watched when the body is bytes, or inside a Request", async () => {
    const { fetch, bodies, waitForReports } = createWatcher();
    await fetch(ENDPOINT, { ...POST, body: new TextEncoder().encode(POST.body) });
    await fetch(new Request(ENDPOINT, { ...POST, headers: { "content-type": "application/json" } }));
    expect(await waitForReports(2)).toMatchObject([STUB_USAGE, STUB_USAGE]);
    expect(bodies).toEqual([POST.body, POST.body]);
  });

  test("name the body's model, whatever follows /models/ in the URL", async () => {
    const report = await createWatcher().send(createChat("Hi"), "https://api.example.test/models/chat/completions");
    expect(report.model).toBe("claude-sonnet-5");
  });

  test("survive callbacks that throw, reject or never settle", async () => {
    const onError = vi.fn(() => Promise.reject(new Error("onError")));
    const { fetch } = createWatcher({
      conversation: () => JSON.parse("{"),
      onReport: () => Promise.reject(new Error("onReport")),
      onCapture: () => new Promise(() => undefined),
      onError,
    });
    expect(await CLIENTS.Anthropic!(fetch, { ...BASE_REQUEST, stream: true })).toBe("Héllo");
    await vi.waitFor(() => expect(onError).toHaveBeenCalledTimes(2));
  });

  test("keep their own failures, which are reported", async () => {
    const failure = new Error("offline");
    const offline = createWatcher({ fetch: () => Promise.reject(failure) });
    await expect(offline.fetch(ENDPOINT, POST)).rejects.toBe(failure);
    expect(await offline.waitForReports(1)).toMatchObject([{ status: undefined, cacheReadTokens: undefined }]);

    const limited = createWatcher({ fetch: async () => new Response("Slow down", { status: 429 }) });
    expect(await (await limited.fetch(ENDPOINT, POST)).text()).toBe("Slow down");
    expect(await limited.waitForReports(1)).toMatchObject([{ status: 429 }]);
  });

  test("are not reported unless they ask a model to generate", async () => {
    const { fetch, send, reports } = createWatcher({ fetch: async () => Response.json({}) });
    await fetch(ENDPOINT);
    await fetch(ENDPOINT, { method: "POST", body: "{ not JSON" });
    await fetch(ENDPOINT, { method: "POST", body: '{"jsonrpc":"2.0"}' });
    await fetch(`${ENDPOINT}/count_tokens?beta=true`, POST);
    await fetch("https://api.example.test/v1/embeddings", { method: "POST", body: '{"model":"m","input":"Hi"}' });
    await send(createChat("Hi"));
    expect(reports).toMatchObject([{ conversation: "1", turn: 1 }]);
  });
});
