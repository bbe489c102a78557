import * as fc from "fast-check";
import { expect, test } from "vitest";
import { ConversationTracker } from "../src/internal.ts";

interface Message {
  role: string;
  content: string;
}

/** Ways in which applications derive the messages that they send from the stored history. */
const POLICIES: Record<string, (history: Message[]) => Message[]> = {
  unchanged: (history) => history,
  window: (history) => history.slice(-5),
  pinnedWindow: (history) => history.filter((_, index) => index === 0 || index >= history.length - 4),
  reminder: (history) => history.with(-1, { role: "user", content: `${history.at(-1)!.content}\nBe brief.` }),
  pruned: (history) =>
    history.map((message, index) =>
      index % 2 && index < history.length - 2 ? { ...message, content: "[pruned]" } : message,
    ),
  summary: (history) =>
    history.length < 7
      ? history
      : [{ role: "user", content: `Earlier: ${history.length} messages.` }, ...history.slice(-4)],
};

test("interleaved users with one greeting each keep one conversation, under any history policy", async () => {
  const user = fc.record({ policy: fc.constantFrom(...Object.keys(POLICIES)), hasClock: fc.boolean() });
  const schedule = fc.array(fc.nat(3), { minLength: 10, maxLength: 40 });
  const property = fc.property(fc.tuple(user, user, user, user), schedule, (users, userIndexes) => {
    const tracker = new ConversationTracker();
    const histories = users.map((): Message[] => [{ role: "user", content: "Hi" }]);
    const conversations = userIndexes.map((userIndex, time) => {
      const { policy, hasClock } = users[userIndex]!;
      const history = histories[userIndex]!;
      const system = `You help user ${userIndex}.${hasClock ? ` It is ${time}.` : ""}`;
      const body = JSON.stringify({ model: "claude-opus-5", system, messages: POLICIES[policy]!(history) });
      history.push({ role: "assistant", content: `Reply ${time}` }, { role: "user", content: `Question ${time}` });
      return tracker.track({ body })!.conversation;
    });
    const firstSeen = [...new Set(userIndexes)];
    expect(conversations).toEqual(userIndexes.map((userIndex) => String(firstSeen.indexOf(userIndex) + 1)));
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
});
