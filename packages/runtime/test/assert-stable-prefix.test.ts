import { describe, expect, test } from "vitest";
import { assertStablePrefix, type AssertOptions } from "../src/index.ts";
import { CLIENTS, type TestRequest } from "./clients.ts";
import { createStubProvider } from "./stub-provider.ts";

const first = { tools: [{ name: "weather", description: "Gets the weather." }], system: "Be brief.", turns: ["Hi"] };
const second = { ...first, turns: ["Hi", "Hello", "Will it rain?"] };

function assertRequests(requests: TestRequest[], options: AssertOptions = {}, client = CLIENTS.Anthropic) {
  return assertStablePrefix(
    async (fetch) => {
      const replies = [];
      for (const request of requests) replies.push(await client(fetch, request));
      return replies;
    },
    { fetch: createStubProvider().fetch, ...options },
  );
}

describe.each(Object.entries(CLIENTS))("%s", (_, client) => {
  test("resolves to the callback's result if the conversation only grows", async () => {
    expect(
      await assertRequests(
        [first, second].map((request) => ({ ...request, stream: true })),
        {},
        client,
      ),
    ).toEqual(["Héllo", "Héllo"]);
  });

  test("rejects with the text before and after a break", async () => {
    await expect(assertRequests([first, { ...second, system: "Be thorough." }], {}, client)).rejects.toThrow(
      /^1 of 2 requests broke the prompt cache\.\n\nRequest 2: system block edited at \S+\n {2}- Be brief\.\n {2}\+ Be thorough\.$/,
    );
  });
});

test("rejects for a changed tool and for a dropped message, unless `allow` accepts the change", async () => {
  const edited = { ...second, tools: [{ name: "weather", description: "Gets the forecast." }] };
  await expect(assertRequests([first, edited])).rejects.toThrow("tool weather edited at tools[0].description");
  const requests = [first, second, { ...first, turns: ["Will it rain?", "No", "And tomorrow?"] }];
  await expect(assertRequests(requests)).rejects.toThrow("Request 3: history dropped");
  expect(await assertRequests(requests, { allow: ({ history }) => history === "dropped" })).toHaveLength(3);
});

test.each([
  ["Now: 2027-01-08T13:29:02.123Z.", "Now: 2027-01-08T13:29:02.456Z.", true],
  ["Started at 1799414942123", "Started at 1799414942999", true],
  ["You help Ana. Open since 09:00:00.", "You help Bo. Open since 09:00:00.", false],
  ["Write a title.", "You are an agent.", false],
])("between conversations, %j and %j are a break: %s", async (before, after, isBreak) => {
  const result = assertRequests([
    { ...first, system: before },
    { ...first, system: after, turns: ["Good day"] },
  ]);
  expect(
    await result.then(
      () => false,
      ({ message }) => message.includes(after),
    ),
  ).toBe(isBreak);
});

test.each([
  ["synchronous", (report) => expect(report.cacheReadTokens).toBe(0)],
  ["asynchronous", (report) => new Promise(setImmediate).then(() => expect(report.cacheReadTokens).toBe(0))],
])("rejects with an assertion that fails in a %s onReport", async (_, onReport) => {
  await expect(assertRequests([first], { onReport })).rejects.toThrow("expected 700 to be +0");
});

test("checks a request whose stream is never read", async () => {
  const run = async (fetch) => {
    for (const [system, contents] of [
      ["Old", ["Hi"]],
      ["New", ["Hi", "Hello", "More"]],
    ]) {
      const messages = contents.map((content, index) => ({ role: index % 2 ? "assistant" : "user", content }));
      await fetch("http://127.0.0.1/v1/messages", {
        method: "POST",
        body: JSON.stringify({ system, messages, stream: true }),
      });
    }
  };
  await expect(assertStablePrefix(run, { fetch: createStubProvider().fetch })).rejects.toThrow("+ New");
});

test("rejects if its fetch was not used, and with the callback's own exception", async () => {
  await expect(assertStablePrefix(() => 1)).rejects.toThrow("observed no model request");
  await expect(assertStablePrefix(() => Promise.reject(new Error("own")))).rejects.toThrow("own");
});
