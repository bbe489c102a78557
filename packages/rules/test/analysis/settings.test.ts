import { describe } from "vitest";
import { testInvalidCases } from "../support/cases.ts";

describe("promptCache in package.json", () => {
  testInvalidCases("no-sorted-tools", {
    "wrappers names a function that takes a definition": {
      "package.json": `
        { "promptCache": { "wrappers": ["skill"] } }
        // repaired: {}
      `,
      "agent.ts": `
        import { skill } from "@acme/kit";
        export const book = skill({ name: "book", description: \`At \${Date.now()}\` }); // <- no-volatile-definition
      `,
    },
    "builders names a function whose result is sent": {
      "package.json": `
        { "promptCache": { "builders": ["abilities"] } }
        // repaired: {}
      `,
      "agent.ts": `
        import { load } from "@acme/kit";
        export const abilities = () => load().sort(byName); // <- fault
      `,
    },
    "builders names a method": {
      "package.json": `
        { "promptCache": { "builders": ["abilities"] } }
        // repaired: {}
      `,
      "agent.ts": `
        export class Kit {
          abilities() {
            return this.items.toSorted(byName); // <- fault
          }
        }`,
    },
    "ignore silences the files that it matches": {
      "package.json": `
        { "promptCache": { "ignore": ["legacy/**"] } }`,
      "legacy/agent.ts": `
        export const getTools = () => TOOLS.toSorted(byName);`,
      "agent.ts": `
        export const getTools = () => TOOLS.toSorted(byName); // <- fault
      `,
    },
  });
});
