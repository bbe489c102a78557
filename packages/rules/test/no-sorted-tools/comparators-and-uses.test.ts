import { describe } from "vitest";
import { testInvalidCases, testValidCases } from "../support/cases.ts";

describe("sorts through libraries", () => {
  testInvalidCases("no-sorted-tools", {
    "a ramda sort": `
      import * as R from "ramda";
      export const reply = (messages) => anthropic.messages.create({ tools: R.sortBy(R.prop("name"), TOOLS), messages }); // <- fault
    `,
    "a collator without a locale": `
      const { compare } = new Intl.Collator();
      export const reply = async (messages) => anthropic.messages.create({ messages, tools: (await mcp.listTools()).tools.sort((a, b) => compare(a.name, b.name)) }); // <- fault
    `,
  });
});

describe("sorts that protect the order", () => {
  testValidCases({
    "a pinned head and a sorted tail by rank": `
      const PINNED = ["find_flat", "book_viewing", "make_offer"];
      const place = (each) => { const at = PINNED.indexOf(each.name); return at < 0 ? PINNED.length : at; };
      export const reply = async (messages) => anthropic.messages.create({ messages, tools: [...TOOLS, ...(await mcp.listTools()).tools].sort((a, b) => place(a) - place(b) || byName(a, b)) });`,
    "a rank with destructured parameters": `
      const WEIGHT = { find_flat: 0, book_viewing: 1, make_offer: 2 };
      export const reply = (messages) => anthropic.messages.create({ messages, tools: TOOLS.toSorted(({ name: a }, { name: b }) => WEIGHT[a] - WEIGHT[b]) });`,
    "files of a folder, filtered, sorted and imported": `
      import { readdir } from "node:fs/promises";
      const files = (await readdir("tools")).filter((file) => file.endsWith(".js")).sort();
      const tools = await Promise.all(files.map(async (file) => (await import(\`./tools/\${file}\`)).default));
      export const reply = (messages) => anthropic.messages.create({ tools, messages });`,
  });
});

describe("sorted lists that are not sent", () => {
  testValidCases({
    "a builder for an admin endpoint": `
      import express from "express";
      function listToolsByName() { return [...TOOLS].sort(byName); }
      express().get("/admin/tools", (req, res) => res.send(listToolsByName()));`,
    "a hash of sorted tools": `
      import { createHash } from "node:crypto";
      const canonicalTools = () => [...TOOLS].sort(byName);
      export const version = createHash("sha256").update(JSON.stringify(canonicalTools())).digest("hex");`,
    "a search behind a switch on the call's name": `
      import { CallToolRequestSchema } from "@modelcontextprotocol/sdk/types.js";
      function searchTools(query: string) { return TOOLS.filter((each) => each.name.includes(query)).sort(byName); }
      server.setRequestHandler(CallToolRequestSchema, async (request) => ({ content: [{ type: "text", text: JSON.stringify(searchTools(request.params.arguments.query)) }] }));`,
    "a search in a LangChain handler": `
      import { tool } from "@langchain/core/tools";
      function searchTools(query: string) { return TOOLS.filter((each) => each.name.includes(query)).sort(byName); }
      export const finder = tool(async ({ query }) => JSON.stringify(searchTools(query)), { name: "find", description: "Find tools.", schema: z.object({ query: z.string() }) });`,
  });
});

describe("a sort of an order list", () => {
  const sending = (names: string): string => `
    const BY_NAME = { find_flat: FIND, book_viewing: BOOK };
    export const reply = (messages) => anthropic.messages.create({ tools: ${names}.map((name) => BY_NAME[name]), messages });`;

  testInvalidCases("no-sorted-tools", {
    "is one finding, for the rule that guards the list": `
      const TOOL_ORDER = ["find_flat", "book_viewing"].sort(); // <- append-only-tool-order
      ${sending("TOOL_ORDER")}`,
    "is this rule's if it makes a copy": `
      const TOOL_ORDER = ["find_flat", "book_viewing"];
      ${sending("TOOL_ORDER.toSorted()")} // <- fault`,
  });
});

describe("a second reversal", () => {
  testValidCases({
    "puts the tools back in order": `
      const unique = [...new Map(TOOLS.toReversed().map((each) => [each.name, each])).values()].reverse();
      export const reply = (messages) => anthropic.messages.create({ tools: unique, messages });`,
  });

  testInvalidCases("no-sorted-tools", {
    "does not undo the first for tools that were added in between": `
      const all = [...[FIND, BOOK].reverse(), OFFER].reverse(); // <- fault
      export const reply = (messages) => anthropic.messages.create({ tools: all, messages });`,
  });
});
