import { describe } from "vitest";
import { testInvalidCases, testValidCases } from "../support/cases.ts";

const createCase = (body: string) => `
  export function reply(messages, extra, flag) {
    const tools = [...TOOLS];
    ${body}
    return anthropic.messages.create({ tools, messages });
  }`;

describe("writes into an element that was replaced by a copy", () => {
  testValidCases({
    "at a literal index": createCase(`
      tools[2] = { ...tools[2] };
      tools[2].cache_control = { type: "ephemeral" };`),
    "at the last index": createCase(`
      tools.push(...extra);
      const last = tools.length - 1;
      tools[last] = { ...tools[last] };
      tools[last].cache_control = { type: "ephemeral" };`),
    "by a copy that was marked first": createCase(`
      tools.push(...extra);
      const copy = { ...tools[tools.length - 1] };
      copy.cache_control = { type: "ephemeral" };
      tools[tools.length - 1] = copy;`),
    "in a loop": createCase(`
      for (let i = 0; i < tools.length; i++) {
        tools[i] = { ...tools[i] };
        tools[i].strict = true;
      }`),
    "through a variable": createCase(`
      tools[2] = { ...tools[2] };
      const last = tools[2];
      last.cache_control = { type: "ephemeral" };`),
    "inside a deep copy": createCase(`
      for (let i = 0; i < tools.length; i++) {
        tools[i] = structuredClone(tools[i]);
        tools[i].input_schema.additionalProperties = false;
      }`),
    "with each level copied in turn": createCase(`
      tools[0] = { ...tools[0] };
      tools[0].input_schema = { ...tools[0].input_schema };
      tools[0].input_schema.additionalProperties = false;`),
    "under a computed key of a record": `
      export function strictTools(names: string[]) {
        const tools = { find_flat: FIND, book_viewing: BOOK };
        for (const name of names) {
          tools[name] = { ...tools[name] };
          tools[name].strict = true;
        }
        return Object.values(tools);
      }`,
  });

  testInvalidCases("no-tool-mutation", {
    "below the level that was copied": createCase(`
      tools[0] = { ...tools[0] };
      tools[0].input_schema.additionalProperties = false; // <- fault`),
    "through a shallow copy of a parameter": `
      export function hideDefaults(tool) {
        const copy = { ...tool.input_schema };
        copy.properties.price.description = "In pounds."; // <- fault
        return copy;
      }`,
    "into another element": createCase(`
      tools[0] = { ...tools[0] };
      tools[1].strict = true; // <- fault`),
    "where the copy is not always made": createCase(`
      if (flag) tools[0] = { ...tools[0] };
      tools[0].strict = true; // <- fault`),
    "before the copy is made": createCase(`
      tools[0].strict = true; // <- fault
      tools[0] = { ...tools[0] };`),
    "through a variable that still holds the original": createCase(`
      const first = tools[0];
      tools[0] = { ...first };
      first.strict = true; // <- fault`),
  });
});
