import { once } from "node:events";
import http from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import v8 from "node:v8";
import vm from "node:vm";
import { afterAll, describe, expect, test, vi } from "vitest";
import { watchFetch } from "../src/index.ts";
import { createWatcher, ENDPOINT, POST } from "./watcher.ts";

v8.setFlagsFromString("--expose-gc");
const collectGarbage: () => void = vm.runInNewContext("gc");

let openCount = 0;
const server = http.createServer(async (request, response) => {
  await Array.fromAsync(request);
  const [, type, ending] = request.url!.split("/");
  if (ending === "redirect") return void response.writeHead(307, { location: `/${type}/complete` }).end();
  openCount++;
  response.on("close", () => openCount--);
  response.writeHead(200, { "content-type": type === "json" ? "application/json" : "text/event-stream" });
  response.write('{"text":"Héllo"}', () => ending === "truncated" && response.destroy());
  if (ending === "complete") response.end();
});
await once(server.listen(0, "127.0.0.1"), "listening");
const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
afterAll(() => void server.close().closeAllConnections());

const waitUntilClosed = () =>
  vi.waitFor(
    () => {
      collectGarbage();
      expect(openCount).toBe(0);
    },
    { timeout: 20_000 },
  );

// The plain `fetch` runs the same tests, which shows that they assert its behaviour.
describe.each([
  ["plain", "json"],
  ["plain", "events"],
  ["watched", "json"],
  ["watched", "events"],
])("a %s response of %s", (kind, type) => {
  const post = (ending: string, signal?: AbortSignal) =>
    (kind === "plain" ? fetch : watchFetch({}))(`${origin}/${type}/${ending}`, { ...POST, signal });

  test("can be read to its end with a BYOB reader", async () => {
    const reader = (await post("complete")).body!.getReader({ mode: "byob" });
    const bytes: number[] = [];
    const read = () => reader.read(new Uint8Array(5));
    for (let result = await read(); !result.done; result = await read()) bytes.push(...result.value);
    expect(Buffer.from(bytes).toString()).toBe('{"text":"Héllo"}');
  });

  test("closes its connection when its body is cancelled", async () => {
    const response = await post("endless");
    await response.body!.cancel();
    await waitUntilClosed();
    expect(response.bodyUsed).toBe(true);
  });

  test("closes its connection when it is garbage-collected", async () => {
    await post("endless").then(() => expect(openCount).toBe(1));
    await waitUntilClosed();
  });

  test("fails with the abort's reason, also after a garbage collection", async () => {
    const controller = new AbortController();
    const response = await post("endless", controller.signal);
    collectGarbage();
    await sleep(10);
    controller.abort();
    await expect(response.text()).rejects.toMatchObject({ name: "AbortError" });
    await waitUntilClosed();
  });

  test("fails if the connection is lost", async () => {
    await expect(post("truncated").then((response) => response.text())).rejects.toThrow(TypeError);
  });

  test("keeps its URL, type and immutable headers, also in a clone", async () => {
    const response = await post("redirect");
    for (const copy of [response.clone(), response]) {
      expect([copy.url, copy.redirected, copy.type]).toEqual([`${origin}/${type}/complete`, true, "basic"]);
      expect(() => copy.headers.set("x", "y")).toThrow(TypeError);
      expect(await copy.json()).toEqual({ text: "Héllo" });
    }
  });
});

describe("a stream", () => {
  async function openStream(contentType = "text/event-stream", url = ENDPOINT) {
    const source = { pulls: 0, cancel: vi.fn(), controller: undefined as ReadableStreamDefaultController | undefined };
    const event = new TextEncoder().encode('data: {"usage":{"input_tokens":1,"cache_read_input_tokens":700}}\n\n');
    const body = new ReadableStream(
      {
        start: (controller) => void (source.controller = controller),
        pull: (controller) => (source.pulls++, controller.enqueue(event)),
        cancel: source.cancel,
      },
      { highWaterMark: 0 },
    );
    const original = new Response(body, { headers: { "content-type": contentType, "request-id": "7" } });
    const watcher = createWatcher({ fetch: async () => Object.defineProperty(original, "url", { value: ENDPOINT }) });
    return { source, event, waitForReports: watcher.waitForReports, response: await watcher.fetch(url, POST) };
  }

  test.each([
    ["text/event-stream", ENDPOINT],
    ["text/plain", ENDPOINT],
    ["application/json", "https://api.example.test/v1/models/gemini:streamGenerateContent"],
  ])(
    "of %s is read only as fast as the caller reads, and cancelling it reaches the source",
    async (contentType, url) => {
      const { source, event, response, waitForReports } = await openStream(contentType, url);
      expect([response.url, response.headers.get("request-id")]).toEqual([ENDPOINT, "7"]);
      const reader = response.body!.getReader();
      expect((await reader.read()).value).toBe(event);
      await reader.cancel("enough");

      expect(await waitForReports(1)).toMatchObject([{ cacheReadTokens: 700 }]);
      expect(source.pulls).toBe(1);
      expect(source.cancel).toHaveBeenCalledWith("enough");
    },
  );

  test("passes its failure to the caller", async () => {
    const { source, response, waitForReports } = await openStream();
    const failure = new Error("aborted");
    source.controller!.error(failure);
    await waitForReports(1);
    await expect(response.body!.getReader().read()).rejects.toBe(failure);
  });
});
