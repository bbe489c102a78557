import { describe, expect, test } from "vitest";
import { book, createChat, createWatcher, find } from "./watcher.ts";

/** Each request's conversation, followed by the section that changed, if any. */
async function getConversations(bodies: object[]): Promise<string> {
  const { send, reports } = createWatcher();
  for (const body of bodies) await send(body);
  return reports.map(({ conversation, change }) => conversation + (change ? `:${change.section}` : "")).join(" ");
}

describe("conversations", () => {
  test("are distinguished when they interleave", async () => {
    const { send, reports } = createWatcher();
    for (const body of [createChat("A"), createChat("B"), createChat("A", "a", "A2"), createChat("B", "b", "B2")]) {
      await send(body);
    }
    expect(reports.map(({ conversation, turn, change }) => [conversation, turn, change])).toEqual([
      ["1", 1, undefined],
      ["2", 1, undefined],
      ["1", 2, undefined],
      ["2", 2, undefined],
    ]);
  });

  test("with the same opening stay separate after they diverge", async () => {
    const { send } = createWatcher();
    await send(createChat("Hi", "a", "A2"));
    await send(createChat("Hi", "b", "B2"));
    expect((await send(createChat("Hi", "a", "A2", "a", "A3"))).change).toBeUndefined();
    expect((await send(createChat("Hi", "b", "B2", "b", "B3"))).change).toBeUndefined();
  });

  test("with the same opening and a system prompt each stay separate", async () => {
    const { send } = createWatcher();
    const getChange = async (system: string, ...turns: string[]) =>
      (await send({ ...createChat(...turns), system })).change;
    await getChange("For Ann", "Hi");
    await getChange("For Bob", "Hi");
    expect(await getChange("For Ann", "Hi", "a", "ok")).toBeUndefined();
    expect(await getChange("For Bob", "Hi", "b", "ok")).toBeUndefined();
    expect(await getChange("For Ann", "Hi", "a", "ok", "a", "A3")).toBeUndefined();
    expect(await getChange("For Bob, at noon", "Hi", "b", "ok", "b", "B3")).toMatchObject({ section: "system" });
  });

  test("are followed when the front of the history is dropped", async () => {
    const { send } = createWatcher();
    await send(createChat("1", "2", "3", "4", "5"));
    expect(await send(createChat("3", "4", "5", "6", "7"))).toMatchObject({ turn: 2, change: { kind: "removed" } });
  });

  test("can be named", async () => {
    const { send } = createWatcher({ conversation: (body) => body.user as string });
    await send({ ...createChat("Hi"), user: "ann", system: "For Ann" });
    expect(await send({ ...createChat("Hi"), user: "bob", system: "For Bob" })).toMatchObject({
      turn: 1,
      change: undefined,
    });
    expect(await send({ ...createChat("Other"), user: "ann", system: "For Ann" })).toMatchObject({
      conversation: "ann",
      change: { section: "messages", kind: "edited" },
    });
  });

  test("that the server stores are followed by id", async () => {
    const { send } = createWatcher();
    const first = await send({ ...createChat("Hi"), tools: [find], thread: { type: "create" } });
    const next = await send({ ...createChat("More"), thread: { type: "continue", previous_message_id: "msg_1" } });
    expect(next).toMatchObject({ turn: 2, change: undefined, fingerprint: first.fingerprint });

    const url = "https://api.example.test/v1/responses";
    await send({ model: "gpt-5.6", input: "Hi", tools: [find] }, url);
    const changed = await send(
      { model: "gpt-5.6", input: "More", tools: [find, book], previous_response_id: "resp_3" },
      url,
    );
    expect(changed).toMatchObject({ turn: 2, change: { kind: "appended", tool: "book_viewing" } });
  });

  test.each([{ maxConversations: 2 }, { maxCharacters: 2.5 * JSON.stringify(createChat("A", "ok")).length }])(
    "are evicted past %o",
    async (limits) => {
      const { send } = createWatcher(limits);
      for (const opening of ["A", "B", "A", "C"]) await send(createChat(opening, "ok"));
      expect((await send(createChat("A", "ok"))).turn).toBe(3);
      expect((await send(createChat("B", "ok"))).turn).toBe(1);
    },
  );
});

describe("conversations that open alike", () => {
  const handbook = { type: "text", text: "The shared handbook." };
  const createQuestion = (text: string) => ({
    ...createChat(),
    messages: [{ role: "user", content: [handbook, { type: "text", text }] }],
  });
  const examples = ["Classify: a loft", "flat", "Classify: a barn", "house"];

  test.each<[string, object[], string]>([
    [
      "nothing yet",
      [createChat("Hi"), createChat("Hi"), createChat("Hi", "b", "ok"), createChat("Hi", "a", "ok")],
      "1 2 2 1",
    ],
    ["their system prompts", ["Ann", "Bob"].map((system) => ({ ...createChat("Hi"), system })), "1 2"],
    ["their tools", [[find], [find, book]].map((tools) => ({ ...createChat("Hi"), tools })), "1 2"],
    ["the second block of a message", ["A question from Ann", "A question from Bob"].map(createQuestion), "1 2"],
    [
      "the question after shared examples",
      [
        createChat(...examples, "Classify: a villa"),
        createChat(...examples, "Classify: a studio"),
        createChat(...examples, "Classify: a villa", "house", "Why?"),
        createChat(...examples, "Classify: a studio", "flat", "Why?"),
      ],
      "1 2 1 2",
    ],
    ["their first replies", [createChat("Hi"), createChat("Hi", "a", "ok"), createChat("Hi", "b", "ok")], "1 1 2"],
    [
      "their first messages only",
      ["A", "B"].flatMap((first) => [createChat(first, "ok", "more"), createChat(first, "ok", "more", "ok", "end")]),
      "1 1 2 2",
    ],
  ])("and differ in %s are not merged", async (_, bodies, expected) => {
    expect(await getConversations(bodies)).toBe(expected);
  });

  test("report where their prefixes diverge", async () => {
    const { send } = createWatcher();
    await send({ ...createChat("Hi"), tools: [find], system: "For Ann" });
    expect(await send({ ...createChat("Hello"), tools: [find], system: "For Bob" })).toMatchObject({
      change: undefined,
      divergence: { conversation: "1", section: "system", kind: "edited", path: "system" },
    });
    expect((await send({ ...createChat("Hey"), tools: [find], system: "For Ann" })).divergence).toBeUndefined();
  });
});

describe("a conversation whose history changes", () => {
  test.each([
    [3, 0],
    [4, 0],
    [7, 0],
    [4, 1],
  ])("stays one under a window of %d messages and %d pinned", async (size, pinnedCount) => {
    const bodies = [1, 3, 5, 7, 9, 11].flatMap((length) =>
      ["Ann", "Bob"].map((user) => {
        const chat = createChat(...Array.from({ length }, (_, index) => (index % 2 ? "ok" : `${user} ${index}`)));
        return { ...chat, messages: chat.messages.filter((_, index) => index < pinnedCount || index >= length - size) };
      }),
    );
    const conversations = await getConversations(bodies);
    expect(conversations.replaceAll(":messages", "")).toBe(Array(6).fill("1 2").join(" "));
    expect(conversations).toMatch(/1:messages 2:messages$/);
  });

  test.each([
    ["a reminder leaves the first message", ["Find a flat. [be brief]"], ["Find a flat.", "a", "Book it. [be brief]"]],
    ["a reminder leaves a later message", ["q", "a", "More [be brief]"], ["q", "a", "More", "b", "End [be brief]"]],
    ["the last reply is replaced", ["q", "a long reply", "More"], ["q", "[omitted]", "More", "b", "End"]],
    ["a summary replaces all of it", ["q", "a", "r", "b", "s"], ["Summary of the conversation so far: q and r."]],
  ])("stays one if %s", async (_, before, after) => {
    expect(await getConversations([createChat(...before), createChat(...after)])).toBe("1 1:messages");
  });
});
