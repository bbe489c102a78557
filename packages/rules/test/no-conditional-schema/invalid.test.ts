import { describe } from "vitest";
import { testInvalidCases } from "../support/cases.ts";

describe("descriptions and names", () => {
  testInvalidCases("no-conditional-schema", {
    "a ternary": `
      export const refund = (isAdmin: boolean) => ({
        name: "refund",
        description: isAdmin ? "Refund any order." : "Refund your own order.", // <- fault
        // repaired: description: "Refund an order.",
        input_schema: { type: "object" },
      });`,
    "a ternary in a template": `
      export const refund = (user) => tool({
        description: \`Refund an order.\${user.isAdmin ? " You may waive the fee." : ""}\`, // <- fault
        inputSchema: z.object({}),
      });`,
    "+= under an if": `
      export function refund(user) {
        let description = "Refund an order.";
        if (user.isAdmin) description += " You may waive the fee."; // <- fault
        return tool({ description, inputSchema: z.object({}) });
      }`,
    "lines that are pushed and joined": `
      export function refund(user) {
        const lines = ["Refund an order."];
        if (user.isAdmin) lines.push("You may waive the fee."); // <- fault
        return tool({ description: lines.join("\\n"), inputSchema: z.object({}) });
      }`,
    "lines that are filtered by Boolean": `
      export function refund(user) {
        const lines = ["Refund an order.", user.isAdmin && "You may waive the fee."]; // <- fault
        return tool({ description: lines.filter(Boolean).join("\\n"), inputSchema: z.object({}) });
      }`,
    "an early return in a helper": `
      function describe(plan: string) {
        if (plan === "free") return "Search ten listings."; // <- fault
        return "Search all listings.";
      }
      export const search = (account) => tool({ description: describe(account.plan), inputSchema: z.object({}) });`,
    "a switch": `
      function describe(mode: string) {
        switch (mode) { // <- fault
          case "plan":
            return "Propose an edit.";
          default:
            return "Make an edit.";
        }
      }
      export const edit = (session) => tool({ description: describe(session.mode), inputSchema: z.object({}) });`,
    "a name": `
      export const search = (deep: boolean) => ({
        name: deep ? "deep_search" : "search", // <- fault
        description: "Search.",
        input_schema: { type: "object" },
      });`,
    "a property's description": `
      export const search = (user) => tool({
        description: "Search.",
        inputSchema: z.object({ area: z.number().describe(user.metric ? "In square metres." : "In square feet.") }), // <- fault
      });`,
    "a description that is a function": `
      export const search = tool({
        description: ({ context }) => (context.isAgent ? "Search all flats." : "Search listed flats."), // <- fault
        inputSchema: z.object({}),
      });`,
    "a getter on state that changes": `
      export class EditTool {
        readonly name = "edit";
        readonly inputSchema = { type: "object", properties: {} };
        private planning = false;
        startPlanning() { this.planning = true; }
        get description() {
          return this.planning ? "Propose an edit." : "Make an edit."; // <- fault
        }
      }`,
    "the time of day": `
      export const order = () => tool({
        description: new Date().getHours() < 11 ? "Order breakfast." : "Order lunch.", // <- fault
        inputSchema: z.object({}),
      });`,
  });
});

describe("schemas", () => {
  testInvalidCases("no-conditional-schema", {
    "a spread with &&": `
      export function refund(user) {
        const properties = {
          order: { type: "string" },
          ...(user.isAdmin && { waive_fee: { type: "boolean" } }), // <- fault
          // repaired: waive_fee: { type: "boolean" },
        };
        return { name: "refund", description: "Refund.", input_schema: { type: "object", properties } };
      }`,
    "a property that is assigned": `
      export function refund(user) {
        const properties: Record<string, object> = { order: { type: "string" } };
        if (user.isAdmin) properties.waive_fee = { type: "boolean" }; // <- fault
        return { type: "function", function: { name: "refund", parameters: { type: "object", properties } } };
      }`,
    "a property that is deleted": `
      export function refund(user) {
        const schema = { type: "object", properties: { order: { type: "string" }, waive_fee: { type: "boolean" } } };
        if (!user.isAdmin) delete schema.properties.waive_fee; // <- fault
        return { name: "refund", description: "Refund.", input_schema: schema };
      }`,
    "a property that is deleted from a clone": `
      const BID = { name: "bid", description: "Bid.", input_schema: { type: "object", properties: { discount: { type: "number" } } } };
      export function getTools(user) {
        const offer = structuredClone(BID);
        if (!user.isAdmin) delete offer.input_schema.properties.discount; // <- fault
        return [FIND, offer];
      }`,
    "Object.assign": `
      export function refund(user) {
        const properties = { order: { type: "string" } };
        if (user.isAdmin) Object.assign(properties, { waive_fee: { type: "boolean" } }); // <- fault
        return { name: "refund", description: "Refund.", input_schema: { type: "object", properties } };
      }`,
    "a required name that is pushed": `
      export function refund(user) {
        const required = ["order"];
        if (!user.isAdmin) required.push("reason"); // <- fault
        return { name: "refund", description: "Refund.", input_schema: { type: "object", properties: {}, required } };
      }`,
    "the values of an enum": `
      export function ship(user) {
        const speeds = ["standard", ...(user.premium ? ["overnight"] : [])]; // <- fault
        return tool({ description: "Ship.", inputSchema: z.object({ speed: z.enum(speeds) }) });
      }`,
    "zod's extend": `
      export function refund(user) {
        let schema = z.object({ order: z.string() });
        if (user.isAdmin) schema = schema.extend({ waive_fee: z.boolean() }); // <- fault
        return tool({ description: "Refund.", inputSchema: schema });
      }`,
    "zod's omit": `
      const FULL = z.object({ order: z.string(), waive_fee: z.boolean() });
      export const refund = (user) => tool({
        description: "Refund.",
        inputSchema: user.isAdmin ? FULL : FULL.omit({ waive_fee: true }), // <- fault
      });`,
    "a field that is optional for some": `
      export const refund = (user) => tool({
        description: "Refund.",
        inputSchema: z.object({ reason: user.isAdmin ? z.string().optional() : z.string() }), // <- fault
      });`,
    "a limit": `
      export const search = (user) => tool({
        description: "Search.",
        inputSchema: z.object({ count: z.number().max(user.premium ? 100 : 10) }), // <- fault
      });`,
    TypeBox: `
      import { Type } from "@sinclair/typebox";
      export const shell = (session) => ({
        name: "shell",
        description: "Run a command.",
        parameters: Type.Object({ command: Type.String(), ...(session.sandboxed ? {} : { sudo: Type.Boolean() }) }), // <- fault
        execute: async () => "done",
      });`,
    "a map that rewrites one tool": `
      export function reply(user, messages) {
        const tools = TOOLS.map((each) => ({
          ...each,
          description: user.trial ? \`\${each.description} Limited in a trial.\` : each.description, // <- fault
        }));
        return anthropic.messages.create({ tools, messages });
      }`,
  });
});

describe("conditions that are fixed for a deployment", () => {
  testInvalidCases("prefer-static-schema", {
    "an environment variable": `
      export const search = tool({
        description: "Search." + (process.env.ARCHIVE ? " Sold flats too." : ""), // <- fault
        inputSchema: z.object({}),
      });`,
    "the platform": `
      import os from "node:os";
      export const shell = tool({
        description: \`Run a \${os.platform() === "win32" ? "PowerShell" : "bash"} command.\`, // <- fault
        inputSchema: z.object({}),
      });`,
    "a command-line flag that arrives as a parameter": `
      function shell(unsafe: boolean) {
        const shape = { command: z.string(), ...(unsafe ? { sudo: z.boolean() } : {}) }; // <- fault
        return tool({ description: "Run a command.", inputSchema: z.object(shape) });
      }
      export const tools = { shell: shell(process.argv.includes("--unsafe")) };`,
  });
});
