import { describe } from "vitest";
import { testValidCases } from "../support/cases.ts";

describe("a value that is written before the first request", () => {
  testValidCases({
    "by a setter that only the module calls": `
      let acceptsOffers = false;
      const setAcceptsOffers = (value: boolean) => { acceptsOffers = value; };
      setAcceptsOffers(process.env.OFFERS === "on");
      export const reply = (messages) => anthropic.messages.create({ tools: acceptsOffers ? TOOLS : [FIND], messages });`,
    "and read while the module loads, ahead of a later write": `
      let district = "Headingley";
      export const setDistrict = (name: string) => { district = name; };
      export const find = tool({ description: \`Find a flat, for example in \${district}.\`, inputSchema: z.object({}) });`,
    "into a map that memoizes a constant list": `
      const listCache = new Map();
      function getBranchTools(branch: string) {
        if (!listCache.has(branch)) listCache.set(branch, [FIND, BOOK]);
        return listCache.get(branch);
      }
      export const reply = (messages) => anthropic.messages.create({ tools: getBranchTools("leeds"), messages });`,
  });
});

describe("a condition that does not change what one cache sees", () => {
  testValidCases({
    "on the provider": `
      export const reply = (provider: string, messages) =>
        anthropic.messages.create({ tools: provider === "bedrock" ? [FIND] : TOOLS, messages });`,
    "on the length of a constant": `
      const truncate = (text: string) => (text.length > 1024 ? text.slice(0, 1024) : text);
      export const createTool = () => tool({ description: truncate(RULES), inputSchema: z.object({}) });`,
    "that only removes duplicates": `
      export function reply(messages) {
        const names = new Set([FIND.name]);
        return anthropic.messages.create({ tools: [FIND, ...TOOLS.filter(({ name }) => !names.has(name))], messages });
      }`,
  });
});
