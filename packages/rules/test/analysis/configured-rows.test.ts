import { describe, expect, test } from "vitest";
import { testInvalidCases } from "../support/cases.ts";
import { lint } from "../support/index.ts";

/** A case whose findings need `promptCache`. */
function requireRows(promptCache: object, source: string) {
  return { "package.json": `${JSON.stringify({ promptCache })}\n// repaired: {}\n`, "agent.ts": source };
}

/** A case whose findings `promptCache` removes. */
function clearWithRows(promptCache: object, source: string) {
  return { "package.json": `{}\n// repaired: ${JSON.stringify({ promptCache })}\n`, "agent.ts": source };
}

describe("promptCache.sources", () => {
  testInvalidCases("no-volatile-definition", {
    "a function of a package": requireRows(
      { sources: [{ name: "@acme/kit:stamp()", kind: "clock" }] },
      `
      import { stamp } from "@acme/kit";
      export const createFind = () => tool({ description: \`As of \${stamp()}.\`, inputSchema: z.object({}) }); // <- fault
      `,
    ),
    "a method, by the end of its path": requireRows(
      { sources: [{ name: "board.count()", kind: "live" }] },
      `
      import { services } from "@acme/kit";
      export const createFind = () => tool({ description: \`Search \${services.board.count()} flats.\`, inputSchema: z.object({}) }); // <- fault
      `,
    ),
    "a list in no fixed order": requireRows(
      { sources: [{ name: "@acme/kit:scan()", kind: "listing" }] },
      `
      import { scan } from "@acme/kit";
      export const reply = async (messages) => anthropic.messages.create({ tools: await scan(), messages }); // <- no-unstable-tool-order
      `,
    ),
  });
});

describe("promptCache.sinks", () => {
  testInvalidCases("no-sorted-tools", {
    "an argument by its index": requireRows(
      { sinks: [{ name: "equip()", role: "tools", argument: 1 }] },
      `
      import { equip, load } from "@acme/kit";
      export const prepare = () => equip("lettings", load().toSorted(byName)); // <- fault
      `,
    ),
    "a field of a hook's result": requireRows(
      { sinks: [{ name: "beforeSend", role: "system-prompt", path: ["preamble"] }] },
      `
      export const plugin = { beforeSend: () => ({ preamble: \`It is \${Date.now()}. \${RULES}\` }) }; // <- no-volatile-prefix
      `,
    ),
  });
});

describe("promptCache.sanitizers", () => {
  testInvalidCases("no-unstable-tool-order", {
    "for order": clearWithRows(
      { sanitizers: [{ name: "arrange()", state: "order" }] },
      `
      const arrange = (list) => [...list];
      export async function reply(messages) {
        const { tools } = await mcp.listTools(); // <- fault
        return anthropic.messages.create({ tools: arrange(tools), messages });
      }`,
    ),
    "for content": clearWithRows(
      { sanitizers: [{ name: "toSeason()", state: "content" }] },
      `
      const toSeason = (time: number) => Math.floor(time / 8e9);
      export const createFind = () => tool({ description: \`Season \${toSeason(Date.now())}.\`, inputSchema: z.object({}) }); // <- no-volatile-definition
      `,
    ),
  });
});

test.each([
  [{ sources: [{ name: "now()", kind: "time" }] }, '"promptCache.sources.0.kind" must be one of environment, process'],
  [
    { sinks: [{ name: "send()", role: "tools", argument: -1 }] },
    '"promptCache.sinks.0.argument" must be a whole number',
  ],
  [
    { sanitizers: [{ name: "", state: "order" }] },
    '"promptCache.sanitizers.0.name" must be a string that is not empty',
  ],
  [{ sinks: "send()" }, '"promptCache.sinks" must be an array, not "send()"'],
])("the invalid row in %j is reported by its path", (promptCache, expected) => {
  const findings = lint({ "package.json": JSON.stringify({ promptCache }), "agent.ts": "export const tools = [];" });
  expect(findings.map(({ message }) => message)).toEqual([expect.stringContaining(expected)]);
});
