import { describe } from "vitest";
import { testInvalidCases, testValidCases } from "../support/cases.ts";

describe("a list of tools in a changing order", () => {
  testValidCases({
    "that is a handler's result": `
      export const help = tool({
        description: "List what can be done.",
        inputSchema: z.object({}),
        execute: async () => TOOLS.toSorted(() => Math.random() - 0.5).map(({ name }) => name),
      });`,
    "that is written to a table": `
      export async function reply(messages) {
        await prisma.inventory.createMany({ data: (await mcp.listTools()).tools });
        return anthropic.messages.create({ tools: TOOLS, messages });
      }`,
    "that is sorted before it is sent": `
      export async function reply(branches, messages) {
        const tools = [];
        await Promise.all(branches.map(async (branch) => tools.push(await branch.loadTool())));
        return anthropic.messages.create({ tools: tools.toSorted(byName), messages });
      }`,
  });

  testInvalidCases("no-unstable-tool-order", {
    "that is both written to a table and sent": `
      export async function reply(messages) {
        const { tools } = await mcp.listTools(); // <- fault
        await prisma.inventory.createMany({ data: tools });
        return anthropic.messages.create({ tools, messages });
      }`,
  });
});

describe("a list that receives its own elements", () => {
  const createCase = (element: string) => `
    const tools = [FIND];
    for (const each of [...tools]) tools.push(${element});
    export const reply = (messages) => anthropic.messages.create({ tools, messages });`;

  testValidCases({
    "as copies": createCase("{ ...each, name: `${each.name}_nearby` }"),
    "with a fallback": createCase("each ?? BOOK"),
  });
});
