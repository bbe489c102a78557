import { describe } from "vitest";
import { testInvalidCases, testValidCases } from "../support/cases.ts";

describe("writes into a shared definition", () => {
  testInvalidCases("no-tool-mutation", {
    "a marker on the last tool of a copied list": `
      export function reply(messages) {
        const tools = [...TOOLS];
        // repaired: const tools = TOOLS.map((each) => ({ ...each }));
        tools[tools.length - 1].cache_control = { type: "ephemeral" }; // <- fault
        return anthropic.messages.create({ tools, messages });
      }`,
    "a description that grows": `
      export function reply(messages) {
        for (const each of TOOLS) each.description += " Be brief."; // <- fault
        return anthropic.messages.create({ tools: TOOLS, messages });
      }`,
    "a tool that find returned": `
      export function reply(messages) {
        const offer = TOOLS.find((each) => each.name === "make_offer")!;
        offer.input_schema.required = ["price"]; // <- fault
        return anthropic.messages.create({ tools: TOOLS, messages });
      }`,
    "a push into a shared required list, through a shallow copy": `
      const BASE = { name: "offer", description: "Offer.", input_schema: { type: "object", required: ["flat"] } };
      export function reply(messages) {
        const offer = { ...BASE };
        // repaired: const offer = structuredClone(BASE);
        offer.input_schema.required.push("reason"); // <- fault
        return anthropic.messages.create({ tools: [offer], messages });
      }`,
    "Object.assign onto a shared schema": `
      export function reply(messages) {
        TOOLS.forEach((each) => Object.assign(each.input_schema, { additionalProperties: false })); // <- fault
        return anthropic.messages.create({ tools: TOOLS, messages });
      }`,
    "a delete in a recursive helper": `
      function strip(schema) {
        delete schema.additionalProperties; // <- fault
        for (const property of Object.values(schema.properties ?? {})) strip(property);
        return schema;
      }
      export const reply = (messages) => anthropic.messages.create({ tools: TOOLS.map((each) => ({ ...each, input_schema: strip(each.input_schema) })), messages });
      // repaired: export const reply = (messages) => anthropic.messages.create({ tools: TOOLS.map((each) => ({ ...each, input_schema: strip(structuredClone(each.input_schema)) })), messages });
    `,
    "a destructured schema": `
      export function reply(messages) {
        const { properties } = OFFER.input_schema;
        properties.reason = { type: "string" }; // <- fault
        return anthropic.messages.create({ tools: TOOLS, messages });
      }`,
    "lodash's merge": `
      import _ from "lodash";
      export function reply(messages) {
        const offer = _.merge(OFFER, { input_schema: { required: ["price"] } }); // <- fault
        // repaired: const offer = _.merge({}, OFFER, { input_schema: { required: ["price"] } });
        return anthropic.messages.create({ tools: [offer], messages });
      }`,
    "a field of a class": `
      export class Chat {
        private readonly tools = TOOLS;
        reply(messages) {
          this.tools.at(-1)!.cache_control = { type: "ephemeral" }; // <- fault
          return anthropic.messages.create({ tools: this.tools, messages });
        }
      }`,
    "an AI SDK tool": `
      export function reply(prompt) {
        bookViewing.description += " Confirm first."; // <- fault
        return generateText({ model: claude, tools: TOOL_SET, prompt });
      }`,
  });
});

describe("writes into a shared list", () => {
  testInvalidCases("no-tool-mutation", {
    "a push through an alias": `
      export function reply(messages) {
        const tools = TOOLS;
        // repaired: const tools = [...TOOLS];
        tools.push({ name: "finish", description: "Finish.", input_schema: { type: "object" } }); // <- fault
        return anthropic.messages.create({ tools, messages });
      }`,
    "a push through a copy of the request's defaults": `
      const DEFAULTS = { model: "claude-opus-5", tools: [FIND, BOOK] };
      export function reply(messages) {
        const request = { ...DEFAULTS, messages };
        request.tools.push(OFFER); // <- fault
        return anthropic.messages.create(request);
      }`,
    "a push into a default parameter": `
      export function reply(messages, tools = TOOLS) {
        tools.push({ type: "web_search_20250305", name: "web_search" }); // <- fault
        return anthropic.messages.create({ tools, messages });
      }`,
    "Object.assign onto a shared record": `
      export function reply(extra, prompt) {
        const tools = Object.assign(TOOL_SET, extra); // <- fault
        // repaired: const tools = Object.assign({}, TOOL_SET, extra);
        return generateText({ model: claude, tools, prompt });
      }`,
    "a Bedrock cachePoint that is pushed for each request": `
      import { ConverseCommand } from "@aws-sdk/client-bedrock-runtime";
      const toolConfig = { tools: [{ toolSpec: { name: "find", inputSchema: { json: { type: "object" } } } }] };
      export function command(messages) {
        toolConfig.tools.push({ cachePoint: { type: "default" } }); // <- fault
        return new ConverseCommand({ messages, toolConfig });
      }`,
  });
});

describe("writes that no other request sees", () => {
  testValidCases({
    "into a factory's result": `
      const make = () => ({ name: "offer", description: "Offer.", input_schema: { type: "object" } });
      export function reply(messages) {
        const offer = make();
        offer.input_schema.additionalProperties = false;
        return anthropic.messages.create({ tools: [offer], messages });
      }`,
    "into a copy through JSON": `
      export function reply(messages) {
        const tools = JSON.parse(JSON.stringify(TOOLS));
        for (const each of tools) each.input_schema.additionalProperties = false;
        return anthropic.messages.create({ tools, messages });
      }`,
    "into lodash's cloneDeep": `
      import { cloneDeep } from "lodash";
      export function reply(messages) {
        const tools = cloneDeep(TOOLS);
        tools[0].input_schema.additionalProperties = false;
        return anthropic.messages.create({ tools, messages });
      }`,
    "into a level that was copied by assignment": `
      export function reply(messages) {
        const offer = { ...OFFER };
        offer.input_schema = { ...offer.input_schema };
        offer.input_schema.additionalProperties = false;
        return anthropic.messages.create({ tools: [offer], messages });
      }`,
    "a replaced element of a copied list": `
      export function reply(messages) {
        const tools = TOOLS.slice();
        tools[tools.length - 1] = { ...tools[tools.length - 1], cache_control: { type: "ephemeral" } };
        return anthropic.messages.create({ tools, messages });
      }`,
  });
});

describe("writes that are not per request, or not sent", () => {
  testValidCases({
    "at the top of a module": `
      for (const each of TOOLS) each.input_schema.additionalProperties = false;
      export const reply = (messages) => anthropic.messages.create({ tools: TOOLS, messages });`,
    "in a function that runs at start-up": `
      const tools = [];
      function register(definition) {
        definition.input_schema.additionalProperties = false;
        tools.push(definition);
      }
      register(FIND);
      register(BOOK);
      export const reply = (messages) => anthropic.messages.create({ tools, messages });`,
    "in main, before the server starts": `
      import express from "express";
      const tools = [FIND];
      async function main() {
        tools.push(BOOK);
        express().post("/", (request) => anthropic.messages.create({ tools, messages: request.body })).listen(80);
      }
      main();`,
    "a count of calls beside the definition": `
      const ENTRIES = TOOLS.map((definition) => ({ definition, calls: 0 }));
      export function reply(messages) {
        for (const entry of ENTRIES) entry.calls += 1;
        return anthropic.messages.create({ tools: ENTRIES.map((entry) => entry.definition), messages });
      }`,
  });
});
