import { describe } from "vitest";
import { testValidCases } from "../support/cases.ts";

describe("sets that are fixed", () => {
  testValidCases({
    "by an environment variable": `
      export function reply(messages) {
        const tools = [FIND];
        if (process.env.OFFERS === "1") tools.push(OFFER);
        return anthropic.messages.create({ tools, messages });
      }`,
    "by a list in the environment": `
      const disabled = new Set((process.env.DISABLED ?? "").split(","));
      export const reply = (messages) => anthropic.messages.create({ tools: TOOLS.filter((each) => !disabled.has(each.name)), messages });`,
    "by a parsed environment": `
      const env = z.object({ OFFERS: z.coerce.boolean() }).parse(process.env);
      export const reply = (messages) => anthropic.messages.create({ tools: env.OFFERS ? TOOLS : [FIND], messages });`,
    "by a configuration file": `
      import { readFileSync } from "node:fs";
      const config = JSON.parse(readFileSync("agent.json", "utf8"));
      export const reply = (messages) => anthropic.messages.create({ tools: TOOLS.filter((each) => config.tools.includes(each.name)), messages });`,
    "by each caller": `
      const toolsFor = (role: string) => (role === "agent" ? TOOLS : [FIND]);
      export const askAgent = (messages) => anthropic.messages.create({ tools: toolsFor("agent"), messages });
      export const askGuest = (question) => anthropic.messages.create({ tools: toolsFor("guest"), messages: [question] });`,
    "by a constructor's option": `
      class Chat {
        constructor(private readonly options: { readOnly: boolean }) {}
        reply(messages) {
          return anthropic.messages.create({ tools: this.options.readOnly ? [FIND] : TOOLS, messages });
        }
      }
      export const chat = new Chat({ readOnly: process.argv.includes("--read-only") });`,
    "by the tools' own fields": `
      export const reply = (messages) => anthropic.messages.create({ tools: TOOLS.filter((each) => !each.name.startsWith("make_")), messages });`,
    "by the model": `
      export function reply(model: string, messages) {
        return anthropic.messages.create({ model, tools: model.includes("haiku") ? [FIND] : TOOLS, messages });
      }`,
    "by removing repeats": `
      export function reply(messages) {
        const seen = new Set();
        const tools = [...TOOLS, FIND].filter((each) => !seen.has(each.name) && seen.add(each.name));
        return anthropic.messages.create({ tools, messages });
      }`,
    "and built on first use": `
      let tools;
      function getTools() {
        if (!tools) tools = [FIND, BOOK];
        return tools;
      }
      export const reply = (messages) => anthropic.messages.create({ tools: getTools(), messages });`,
    "in every step": `
      export const reply = (prompt) => generateText({ model: claude, tools: TOOL_SET, prompt, prepareStep: () => ({ activeTools: ["find_flat"] }) });`,
  });
});

describe("ways to narrow that keep the prefix", () => {
  testValidCases({
    allowed_tools: `
      export function reply(chat) {
        const allowed = TOOLS.filter((each) => chat.enabled.includes(each.name)).map(({ name }) => ({ type: "function", name }));
        return openai.responses.create({ tools: TOOLS, tool_choice: { type: "allowed_tools", mode: "auto", tools: allowed }, input: chat.input });
      }`,
    "allowed_tools on Chat Completions, as whole tools": `
      export function reply(chat) {
        const allowed_tools = { mode: "auto", tools: TOOLS.filter((each) => chat.enabled.includes(each.name)) };
        return openai.chat.completions.create({ tools: TOOLS, tool_choice: { type: "allowed_tools", allowed_tools }, messages: chat.messages });
      }`,
    "allowedTools from prepareStep": `
      export const reply = (prompt) => generateText({
        model: claude,
        tools: TOOL_SET,
        prompt,
        prepareStep: ({ stepNumber }) => ({ providerOptions: { openai: { allowedTools: { toolNames: stepNumber ? ["book_viewing"] : ["find_flat"] } } } }),
      });`,
    "Gemini's allowedFunctionNames": `
      import { GoogleGenAI } from "@google/genai";
      export const reply = (chat) => new GoogleGenAI({}).models.generateContent({
        contents: chat.contents,
        config: { tools: [{ functionDeclarations: TOOLS }], toolConfig: { functionCallingConfig: { mode: "ANY", allowedFunctionNames: chat.enabled } } },
      });`,
    "a deferred tool that comes and goes": `
      export function reply(chat) {
        const tools = [FIND, ...(chat.hasViewed ? [{ ...OFFER, defer_loading: true }] : [])];
        return anthropic.messages.create({ tools, messages: chat.messages });
      }`,
    "a filtered tail that is all deferred": `
      export function reply(chat) {
        const tail = [BOOK, OFFER].filter((each) => chat.enabled.includes(each.name)).map((each) => ({ ...each, defer_loading: true }));
        return anthropic.messages.create({ tools: [FIND, ...tail], messages: chat.messages });
      }`,
    "a filter that only guards the dispatch": `
      export function dispatch(user, call) {
        const permitted = TOOLS.filter((each) => user.permissions.includes(each.name));
        if (!permitted.some((each) => each.name === call.name)) throw new Error("Not allowed.");
      }
      export const reply = (messages) => anthropic.messages.create({ tools: TOOLS, messages });`,
    "a prepareStep that only sets the temperature": `
      export const reply = (prompt) => generateText({
        model: claude,
        tools: TOOL_SET,
        prompt,
        prepareStep: ({ messages }) => (messages.length > 20 ? { temperature: 0 } : {}),
      });`,
    "the Claude Agent SDK's allowedTools": `
      // no sink
      import { query } from "@anthropic-ai/claude-agent-sdk";
      export const run = (user, prompt) => query({ prompt, options: { allowedTools: user.isAdmin ? ["Read", "Bash"] : ["Read"] } });`,
  });
});

describe("other requests", () => {
  testValidCases({
    "an adapter that leaves out an empty list": `
      export function send(request) {
        const tools = request.tools?.map((each) => ({ name: each.name, input_schema: each.schema }));
        return anthropic.messages.create({ messages: request.messages, ...(tools?.length ? { tools } : {}) });
      }`,
    "an adapter that assigns the tools when there are some": `
      export function send(messages, options) {
        const body = { model: "gpt-5", messages };
        if (options.tools && options.tools.length > 0) body.tools = options.tools;
        return openai.chat.completions.create(body);
      }`,
    "a title from the first message": `
      export const reply = (messages) => anthropic.messages.create({ model: "claude-opus-5", tools: TOOLS, messages });
      export const title = (messages) => anthropic.messages.create({ model: "claude-opus-5", messages: [{ role: "user", content: \`Title: \${messages[0].content}\` }] });`,
    "a summary by another model": `
      const history = [];
      export const reply = () => anthropic.messages.create({ model: "claude-opus-5", tools: TOOLS, messages: history });
      export const compact = () => anthropic.messages.create({ model: "claude-haiku-4-5", messages: history });`,
    "a summary of a transcript": `
      const history = [];
      export const reply = () => generateText({ model: claude, tools: TOOL_SET, messages: history });
      export const compact = () => generateText({ model: claude, prompt: \`Sum up: \${JSON.stringify(history)}\` });`,
    "two agents whose parameters share a name": `
      export const lettings = (messages) => anthropic.messages.create({ model: "claude-opus-5", tools: TOOLS, messages });
      export const poet = (messages) => anthropic.messages.create({ model: "claude-opus-5", system: "Write verse.", messages });`,
  });
});
