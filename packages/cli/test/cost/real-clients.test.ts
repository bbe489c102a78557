import type { MapRow } from "@prompt-cache/cost";
import { expect, test, vi } from "vitest";
import { watchFetch } from "../../../runtime/src/index.ts";
import { captureBedrockBody, CLIENTS, gemini, type TestRequest, type Client } from "../../../runtime/test/clients.ts";
import { createStubProvider } from "../../../runtime/test/stub-provider.ts";
import { runJson, saveCapture, createText } from "./support.ts";

const [find, book] = [
  { name: "find_flat", description: "Finds flats." },
  { name: "book_viewing", description: "Books a viewing." },
];
const first: TestRequest = { tools: [find, book], system: createText(5000), turns: [createText(10)] };
const grown: TestRequest = { ...first, turns: [createText(10), createText(20), createText(30)] };
const edited: TestRequest = { ...grown, tools: [find, { ...book, description: "Books one." }] };

/** Returns a function that sends a request through `client`, and returns the watcher's capture. */
function createCapturer(client: Client) {
  return async (testRequest: TestRequest) => {
    const onCapture = vi.fn();
    await client(watchFetch({ fetch: createStubProvider().fetch, onCapture }), testRequest);
    await vi.waitFor(() => expect(onCapture).toHaveBeenCalled(), { interval: 1 });
    return onCapture.mock.calls[0]![0] as string;
  };
}

test.each([
  ["Anthropic", createCapturer(CLIENTS.Anthropic!), "anthropic", "tools[1].description"],
  ["OpenAI Chat", createCapturer(CLIENTS["OpenAI Chat"]!), "openai", "tools[1].function.description"],
  ["OpenAI Responses", createCapturer(CLIENTS["OpenAI Responses"]!), "openai", "tools[1].description"],
  ["the AI SDK on Anthropic", createCapturer(CLIENTS["AI SDK on Anthropic"]!), "anthropic", "tools[1].description"],
  ["the AI SDK on OpenAI", createCapturer(CLIENTS["AI SDK on OpenAI"]!), "openai", "tools[1].description"],
  ["Gemini", createCapturer(gemini), "gemini", "tools[0].functionDeclarations[1].description"],
  ["Bedrock", captureBedrockBody, "bedrock", "toolConfig.tools[1].toolSpec.description"],
])("map, diff and replay read what %s sends", async (_, send, provider, path) => {
  const file = saveCapture([await send(first), await send(grown), await send(edited)].join("\n"));

  const map = await runJson("map", `${file}:2`);
  const rows: MapRow[] = map.rows;
  expect(map).toMatchObject({ provider, warnings: [], cachedTokens: map.totalTokens });
  expect(rows).toMatchObject([
    { section: "tools", name: "find_flat", offset: 0 },
    { section: "tools", name: "book_viewing" },
    { section: "system", tokens: 5000 },
    ...[10, 20, 30].map((tokens) => ({ section: "messages", tokens })),
  ]);
  expect([...rows.slice(1).map((row) => row.offset), map.totalTokens]).toEqual(
    rows.map((row) => row.offset + row.tokens),
  );

  expect(await runJson("diff", `${file}:1`, `${file}:2`)).toMatchObject({ status: 0, lostTokens: 0, warnings: [] });
  const diff = await runJson("diff", `${file}:2`, `${file}:3`);
  expect(diff).toMatchObject({ status: 1, tool: "book_viewing", kind: "edited", path, lostTokens: map.totalTokens });

  const replay = await runJson("replay", file);
  expect(replay.asSent.readTokens).toBe(map.totalTokens - 50);
  expect(replay.breaks).toMatchObject([{ turn: 3, change: { tool: "book_viewing" } }]);
});
