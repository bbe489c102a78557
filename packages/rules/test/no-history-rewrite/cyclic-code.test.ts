import { describe } from "vitest";
import { testValidCases } from "../support/cases.ts";

describe("the history, marker and side request checks terminate", () => {
  testValidCases({
    "on variables that refer to each other": `
      const first = () => second.flag ? first() : second;
      function getOlder() { return newer; }
      const older = getOlder(), newer = [...older, ...newer];
      const marker = newer.length ? marker : { type: "ephemeral" };
      export function reply(llm) {
        let text = text + text;
        const body = { ...body, messages: [...newer, { role: "user", content: text, cache_control: marker }] };
        return llm.chat(body);
      }`,
    "on functions that call each other": `
      const markEven = (block, depth) => (depth === 0 ? { ...block, cache_control: { type: "ephemeral" } } : markOdd(block, depth - 1));
      const markOdd = (block, depth) => markEven(block, depth - 1);
      export const reply = (block, messages) => anthropic.messages.create({ system: [markEven(block, 4)], messages });`,
    "on branches that name an earlier variable of the same function": `
      export function reply(history, flag) {
        const getText = () => text;
        var text = flag ? other : getText();
        var other = flag ? text : "";
        return anthropic.messages.create({ messages: [...history, { role: "user", content: other }] });
      }`,
  });
});
