import { describe } from "vitest";
import { testInvalidCases, testValidCases } from "../support/cases.ts";

describe("ahead of stable text", () => {
  testInvalidCases("no-volatile-prefix", {
    "the time in Anthropic's system": `
      export function reply(messages) {
        const system = \`It is \${new Date().toISOString()}.\\n\${RULES}\`; // <- fault
        // repaired: const system = RULES;
        return anthropic.messages.create({ system, messages });
      }`,
    "a developer message ahead of another": `
      export const reply = (history) => openai.responses.create({
        input: [
          { role: "developer", content: \`Trace \${crypto.randomUUID()}\` }, // <- fault
          { role: "developer", content: RULES },
          ...history,
        ],
      });`,
    "a random id in instructions": `
      export const reply = (input) => openai.responses.create({ instructions: "Run " + crypto.randomUUID() + RULES, input }); // <- fault
    `,
    "sections that are joined": `
      export function reply(prompt) {
        const sections = [\`It is \${new Date().toTimeString()}.\`]; // <- fault
        sections.push(RULES);
        return streamText({ model: claude, system: sections.join("\\n\\n"), prompt });
      }`,
    "text that is added with +=": `
      export function reply(prompt) {
        let system = \`It is \${new Date().toTimeString()}.\`; // <- fault
        system += RULES;
        return generateText({ model: claude, system, prompt });
      }`,
    "Gemini's systemInstruction": `
      import { GoogleGenAI } from "@google/genai";
      export const reply = (contents) => new GoogleGenAI({}).models.generateContent({
        contents,
        config: { systemInstruction: \`It is \${Date.now()}. \${RULES}\` }, // <- fault
      });`,
    "the instructions function of an OpenAI agent": `
      import { Agent } from "@openai/agents";
      export const agent = new Agent({ name: "Lettings", instructions: () => \`Turn \${crypto.randomUUID()}. \${RULES}\` }); // <- fault
    `,
    "a Mastra agent, at start-up": `
      import { Agent } from "@mastra/core/agent";
      export const agent = new Agent({ name: "Lettings", model: claude, instructions: \`Started \${new Date().toISOString()}. \${RULES}\` }); // <- fault
    `,
    "LangChain's systemPrompt": `
      import { createAgent } from "langchain";
      export const agent = () => createAgent({ model: "gpt-5", systemPrompt: \`It is \${new Date().toISOString()}. \${RULES}\` }); // <- fault
    `,
    "LangChain's SystemMessage": `
      import { SystemMessage } from "@langchain/core/messages";
      import { ChatOpenAI } from "@langchain/openai";
      export const reply = (history) => new ChatOpenAI().invoke([new SystemMessage(\`It is \${Date.now()}. \${RULES}\`), ...history]); // <- fault
    `,
    "the Claude Agent SDK's systemPrompt": `
      import { query } from "@anthropic-ai/claude-agent-sdk";
      export const run = (prompt) => query({ prompt, options: { systemPrompt: \`It is \${Date.now()}. \${RULES}\` } }); // <- fault
    `,
    "plain fetch": `
      export const reply = (messages) => fetch("https://api.anthropic.com/v1/messages", {
        method: "POST",
        body: JSON.stringify({ model: "claude-opus-5", system: \`It is \${Date.now()}. \${RULES}\`, messages }), // <- fault
      });`,
    "a prompt that another file builds": {
      "prompt.ts": `
        export const buildSystemPrompt = () => \`It is \${new Date().toISOString()}. \${RULES}\`; // <- fault
      `,
      "agent.ts": `
        import { buildSystemPrompt } from "./prompt.js";
        export const reply = (messages) => anthropic.messages.create({ system: buildSystemPrompt(), messages });
      `,
    },
  });
});

describe("ahead of a marker", () => {
  testInvalidCases("no-volatile-prefix", {
    "at the end of the marked block": `
      export const reply = (messages) => anthropic.messages.create({
        system: [{ type: "text", text: \`\${RULES} It is \${Date.now()}.\`, cache_control: { type: "ephemeral" } }], // <- fault
        // repaired: system: [{ type: "text", text: RULES, cache_control: { type: "ephemeral" } }, { type: "text", text: \`It is \${Date.now()}.\` }],
        messages,
      });`,
    "ahead of a marker in the messages": `
      export const reply = (text: string) => anthropic.messages.create({
        system: \`\${RULES} It is \${Date.now()}.\`, // <- fault
        messages: [{ role: "user", content: [{ type: "text", text, cache_control: { type: "ephemeral" } }] }],
      });`,
    "ahead of the request's own marker": `
      export const reply = (messages) => anthropic.messages.create({
        cache_control: { type: "ephemeral" },
        system: \`\${RULES} It is \${Date.now()}.\`, // <- fault
        messages,
      });`,
    "ahead of a Bedrock cachePoint": `
      import { ConverseCommand } from "@aws-sdk/client-bedrock-runtime";
      export const command = (messages) => new ConverseCommand({
        system: [{ text: RULES }, { text: \`It is \${Date.now()}.\` }, { cachePoint: { type: "default" } }], // <- fault
        // repaired: system: [{ text: RULES }, { cachePoint: { type: "default" } }, { text: \`It is \${Date.now()}.\` }],
        messages,
      });`,
  });
});

describe("values that are constant, or follow the cached prefix", () => {
  testValidCases({
    "in the last message": `
      export const reply = (history, question: string) => anthropic.messages.create({
        system: RULES,
        messages: [...history, { role: "user", content: \`It is \${Date.now()}. \${question}\` }],
      });`,
    "in a system message that comes last": `
      export const reply = (history) => openai.chat.completions.create({
        messages: [{ role: "system", content: RULES }, ...history, { role: "system", content: \`It is \${Date.now()}.\` }],
      });`,
    "at the end of a prompt with no marker": `
      export const reply = (prompt) => generateText({ model: claude, system: \`\${RULES} It is \${Date.now()}.\`, prompt });`,
    "behind the last marker, with text after it": `
      export const reply = (messages) => anthropic.messages.create({
        system: [{ type: "text", text: RULES, cache_control: { type: "ephemeral" } }, { type: "text", text: \`It is \${Date.now()}. \${RULES}\` }],
        messages,
      });`,
    "the year": `
      export const reply = (messages) => anthropic.messages.create({ system: \`It is \${new Date().getFullYear()}. \${RULES}\`, messages });`,
    "an environment variable": `
      export const reply = (messages) => anthropic.messages.create({ system: \`You work for \${process.env.AGENCY}. \${RULES}\`, messages });`,
    "a parameter that every caller fixes": `
      const system = (agency: string) => \`You work for \${agency}. \${RULES}\`;
      export const reply = (messages) => anthropic.messages.create({ system: system("Acme Lettings"), messages });`,
    "a third party's result": `
      import { persona } from "@acme/personas";
      export const reply = (messages) => anthropic.messages.create({ system: \`\${persona("agent")} \${RULES}\`, messages });`,
    "a caller's whole prompt that is marked": `
      export const send = (text: string, messages) => anthropic.messages.create({ system: [{ type: "text", text, cache_control: { type: "ephemeral" } }], messages });`,
    "instructions that are for no model": `
      // no sink
      export const delivery = (order) => ({ address: order.address, instructions: \`Order \${order.id} at \${Date.now()}. \${RULES}\` });`,
  });
});
