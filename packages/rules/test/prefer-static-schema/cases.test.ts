import { describe } from "vitest";
import { testInvalidCases, testValidCases } from "../support/cases.ts";

describe("a definition that is composed under a deployment's condition", () => {
  testInvalidCases("prefer-static-schema", {
    "a sentence under an environment variable": `
      export const find = tool({
        description: "Find a flat." + (process.env.ROOMS ? " Includes rooms." : ""), // <- fault
        // repaired: description: "Find a flat.",
        inputSchema: z.object({}),
      });`,
    "a property under a setting": `
      export const createFind = (config) => tool({
        description: "Find a flat.",
        inputSchema: z.object({ ...(config.hasMap && { radius: z.number() }) }), // <- fault
      });`,
    "a property under data of the request is another rule's": `
      export async function POST(request) {
        const { hasMap, messages } = await request.json();
        const inputSchema = z.object({ ...(hasMap && { radius: z.number() }) }); // <- no-conditional-schema
        return generateText({ model: claude, messages, tools: { find: tool({ description: "Find a flat.", inputSchema }) } });
      }`,
  });
});

describe("a deployment's condition that composes nothing", () => {
  testValidCases({
    "between two whole definitions": `
      export const reply = (messages) => anthropic.messages.create({ tools: [process.env.SALES ? OFFER : BOOK], messages });`,
    "in a handler": `
      export const find = tool({
        description: "Find a flat.",
        inputSchema: z.object({}),
        execute: async () => (process.env.ROOMS ? "rooms" : "flats"),
      });`,
  });
});
