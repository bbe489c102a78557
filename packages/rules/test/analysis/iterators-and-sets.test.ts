import { describe } from "vitest";
import { testInvalidCases } from "../support/cases.ts";

const createHandler = (...lines: string[]) => `
  export async function POST(request: Request) {
    const { allowed, isAgent, count, messages } = await request.json();
    ${lines.join("\n")}
    return anthropic.messages.create({ tools, messages });
  }`;

const varying = (faulty: string, repaired: string) =>
  createHandler(`const tools = ${faulty}; // <- fault`, `// repaired: const tools = ${repaired};`);

describe("tools that pass through iterators and sets", () => {
  testInvalidCases("no-changing-tool-set", {
    "an iterator's filter": varying(
      "TOOLS.values().filter(({ name }) => allowed.includes(name)).toArray()",
      'TOOLS.values().filter(({ name }) => name !== "make_offer").toArray()',
    ),
    "Iterator.from": varying(
      "Iterator.from(TOOLS).filter(({ name }) => allowed.includes(name)).toArray()",
      "Iterator.from(TOOLS).toArray()",
    ),
    "Iterator.concat": varying(
      "Iterator.concat(new Set([FIND]), isAgent ? [OFFER] : []).toArray()",
      "Iterator.concat(new Set([FIND]), [OFFER]).toArray()",
    ),
    take: varying("TOOLS.values().take(count).toArray()", "TOOLS.values().take(2).toArray()"),
    drop: varying("TOOLS.values().drop(count).toArray()", "TOOLS.values().drop(1).toArray()"),
    "a union": varying(
      "[...new Set([FIND]).union(new Set(isAgent ? [OFFER] : []))]",
      "[...new Set([FIND]).union(new Set([OFFER]))]",
    ),
  });

  testInvalidCases("no-unstable-tool-order", {
    "a listing that is chained on": createHandler(
      "const { tools: listed } = await mcp.listTools(); // <- fault",
      "const tools = Iterator.concat([FIND], listed).toArray();",
    ),
  });
});
