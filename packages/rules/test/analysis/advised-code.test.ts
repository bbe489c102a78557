import { describe } from "vitest";
import { testInvalidCases, testValidCases } from "../support/cases.ts";

describe("the runtime's helpers", () => {
  testValidCases({
    "orderTools over own tools and a listing": `
      import { orderTools } from "prompt-cache-runtime";
      const TOOL_ORDER = ["find_flat", "book_viewing", "make_offer"];
      export async function reply(messages) {
        const { tools: listed } = await mcp.listTools();
        return anthropic.messages.create({ tools: orderTools([...TOOLS, ...listed], TOOL_ORDER), messages });
      }`,
    "orderTools over a record that was filled concurrently": `
      import { orderTools } from "prompt-cache-runtime";
      export async function reply(packs, prompt) {
        const tools = {};
        await Promise.all(packs.map(async (pack) => Object.assign(tools, await pack.load())));
        return generateText({ model: claude, tools: orderTools(tools, []), prompt });
      }`,
    "canonicalize and fingerprint": `
      import { canonicalize, fingerprint, orderTools } from "prompt-cache-runtime";
      export async function reply(messages) {
        const tools = orderTools((await mcp.listTools()).tools, []).map(canonicalize);
        console.log(fingerprint(tools));
        return anthropic.messages.create({ tools, messages });
      }`,
    "a session with a tail that varies": `
      import { createToolSession } from "prompt-cache-runtime";
      const session = createToolSession({ provider: "anthropic", core: [FIND, BOOK] });
      export const reply = (chat) => anthropic.messages.create({ tools: session.tools(chat.hasViewed ? [OFFER] : []), messages: chat.messages });`,
  });
});

describe("what the codemod writes", () => {
  testValidCases({
    "a lookup by name": `
      const TOOL_ORDER = ["find_flat", "book_viewing"] as const;
      const BY_NAME = { find_flat: FIND, book_viewing: BOOK };
      export const reply = (messages) => anthropic.messages.create({ tools: TOOL_ORDER.map((name) => BY_NAME[name]), messages });`,
    "inOrder, with a deployment's condition and a tail": `
      const TOOL_ORDER = ["find_flat", "make_offer"] as const;
      function inOrder(order, tools) {
        return order.flatMap((name) => tools[name] ?? []);
      }
      export const reply = (plugins, messages) => anthropic.messages.create({
        tools: [...inOrder(TOOL_ORDER, { find_flat: FIND, ...(process.env.OFFERS ? { make_offer: OFFER } : {}) }), ...plugins],
        messages,
      });`,
    withOrder: `
      const TOOL_ORDER = ["find_flat", "book_viewing"] as const;
      function withOrder(order, tools) {
        const names = order.filter((name) => name in tools);
        const pinned = names.map((name) => [name, tools[name]]);
        return { ...Object.fromEntries(pinned), ...tools };
      }
      export const reply = (prompt) => generateText({ model: claude, tools: withOrder(TOOL_ORDER, TOOL_SET), prompt });`,
  });
});

describe("violations that pinning does not hide", () => {
  testInvalidCases("no-changing-tool-set", {
    "a condition of the request inside inOrder": `
      const TOOL_ORDER = ["find_flat", "make_offer"] as const;
      function inOrder(order, tools) {
        return order.flatMap((name) => tools[name] ?? []);
      }
      export const reply = (chat) => anthropic.messages.create({
        tools: inOrder(TOOL_ORDER, { find_flat: FIND, ...(chat.hasViewed ? { make_offer: OFFER } : {}) }), // <- fault
        messages: chat.messages,
      });`,
    "a filter inside orderTools": `
      import { orderTools } from "prompt-cache-runtime";
      export function reply(chat) {
        const enabled = TOOLS.filter((each) => chat.enabled.includes(each.name)); // <- fault
        return anthropic.messages.create({ tools: orderTools(enabled, []), messages: chat.messages });
      }`,
  });
});
