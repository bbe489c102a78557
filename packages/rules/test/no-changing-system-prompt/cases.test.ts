import { describe } from "vitest";
import { testInvalidCases, testValidCases } from "../support/cases.ts";

const HANDBOOK = `const HANDBOOK = ${JSON.stringify("Check the deposit before you book a viewing. ".repeat(60))};`;

describe("a value that changes between turns", () => {
  testInvalidCases("no-changing-system-prompt", {
    "state that a tool's handler writes": `
      const shortlist: string[] = [];
      const save = tool({ description: "Save a flat.", inputSchema: z.object({}), execute: async ({ id }) => shortlist.push(id) });
      export const reply = (messages) => generateText({
        model: claude,
        system: \`\${RULES} Shortlist: \${shortlist.join(", ")}\`, // <- fault
        // repaired: system: RULES,
        tools: { save },
        messages,
      });`,
    "the counter of an agent loop": `
      export async function run(messages) {
        for (let attempt = 0; attempt < 9; attempt++) {
          const system = \`\${RULES} This is attempt \${attempt}.\`; // <- fault
          messages.push(await anthropic.messages.create({ system, messages }));
        }
      }`,
    "a section under the conversation's mode": `
      export function reply(chat, messages) {
        const system = RULES + (chat.mode === "offer" ? " Negotiate the rent, and confirm each offer in writing." : ""); // <- fault
        return anthropic.messages.create({ system, messages });
      }`,
  });

  testValidCases({
    "in the last message": `
      export const reply = (chat, history) => anthropic.messages.create({
        system: RULES,
        messages: [...history, { role: "user", content: \`Mode: \${chat.mode}\` }],
      });`,
    "in the prompt of a request with no history": `
      export const classify = (chat) => generateText({ model: claude, system: \`\${RULES} Mode: \${chat.mode}\`, prompt: "Classify." });`,
    "behind the last marker": `
      export const reply = (chat, messages) => anthropic.messages.create({
        system: [{ type: "text", text: RULES, cache_control: { type: "ephemeral" } }, { type: "text", text: \`Mode: \${chat.mode}\` }],
        messages,
      });`,
  });
});

describe("a value that differs between users", () => {
  testInvalidCases("no-changing-system-prompt", {
    "ahead of long shared text": `
      ${HANDBOOK}
      export const reply = (user, messages) => anthropic.messages.create({
        system: \`You help \${user.name}. \${HANDBOOK}\`, // <- fault
        // repaired: system: \`\${HANDBOOK} You help \${user.name}.\`,
        messages,
      });`,
  });

  testValidCases({
    "ahead of text that is too short to cache": `
      export const reply = (user, messages) => anthropic.messages.create({ system: \`You help \${user.name}. \${RULES}\`, messages });`,
  });
});
