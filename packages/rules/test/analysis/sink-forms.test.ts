import { describe } from "vitest";
import { testInvalidCases, testValidCases } from "../support/cases.ts";

const LEASE_TERMS = "Confirm each viewing in writing. ".repeat(8);

describe("system prompts that no request shows", () => {
  testInvalidCases("no-volatile-prefix", {
    "a function of a namespace": `
      export namespace SystemPrompt {
        export function describeOffice() {
          return \`The office clock reads \${new Date().toISOString()}.\`; // <- fault
        }
      }`,
    "an element of prompt-tsx": {
      "prompt.tsx": `
      import { SystemMessage } from "@vscode/prompt-tsx";
      export const render = () => <SystemMessage>It is {Date.now()}. ${LEASE_TERMS}</SystemMessage>; // <- fault`,
    },
  });

  testInvalidCases("no-changing-system-prompt", {
    "the output of git": `
      import { execSync } from "node:child_process";
      export function buildSystemPrompt() {
        return \`\${RULES} Changed files: \${execSync("git status --short")}\`; // <- fault
      }`,
    "the data of a template": `
      import { render } from "./engine.js";
      export function buildSystemPrompt(template, editor) {
        return render(template, { listing: editor.activeFile }); // <- fault
      }`,
  });

  testValidCases({
    "the time of a notice in a transcript": `
      export const createSystemMessage = (text) => ({ role: "system", content: text, createdAt: Date.now() });`,
    "a reminder that is handed to a running agent": `
      const prompt = (message, extra) => client.send({ messages: [message, ...extra] });
      export function remind(chat, extra) {
        prompt({ role: "developer", content: \`This is reminder \${chat.turnCount}.\` }, extra);
      }`,
    "an expiry that chooses between a stored text and a new one": `
      let cached;
      export function buildSystemPrompt() {
        if (cached && Date.now() < cached.expiry) return cached.text;
        return "You help people rent flats.";
      }`,
    "a component of a user interface": {
      "queue.tsx": `export const AgentPrompt = ({ lastMessage }) => <p>You asked: {lastMessage} at {Date.now()}</p>;`,
    },
    "an adapter that keeps the leading system messages": `
      export function send(prompt, lastMessage) {
        const system = prompt.filter((entry) => entry.role === "system" || entry === lastMessage);
        return anthropic.messages.create({ system, messages: prompt });
      }`,
    "an adapter that finds the system message": `
      export function send(messages) {
        const system = messages.filter(({ role }) => role === "system").map(({ content }) => content).join("\\n");
        return anthropic.messages.create({ system, messages });
      }`,
  });
});

describe("tool lists", () => {
  testInvalidCases("no-changing-tool-set", {
    "names that a switch assigns": `
      export function reply(searchMode, messages) {
        let activeTools = [];
        switch (searchMode) {
          case "quick": activeTools = ["find_flat"]; break;
          default: activeTools = ["find_flat", "book_viewing"];
        }
        return streamText({ model: claude, tools: TOOL_SET, activeTools, messages }); // <- fault
      }`,
    "a list that is destructured and then extended": `
      export function prepare(settings, lastMessage) {
        const { enabledTools } = settings;
        if (lastMessage.includes("offer")) enabledTools.push("make_offer"); // <- fault
        return queue.publish({ enabledTools, toolChoice: "auto" });
      }`,
    "the tools that a conversation activated": `
      export function reply(progress, messages) {
        const tools = [FIND, ...progress.activatedTools]; // <- fault
        return anthropic.messages.create({ tools, messages });
      }`,
    "an aside with the agent's prompt and no tools": `
      export class Concierge {
        reply(messages) {
          return provider.send({ systemPrompt: this.systemPrompt, messages, tools: this.tools });
        }
        answerAside(messages) {
          const context = { systemPrompt: this.systemPrompt, messages, tools: [] }; // <- fault
          return provider.send(context);
        }
      }`,
  });

  testValidCases({
    "a hook whose branches set other options": `
      export const reply = (messages, custom) => streamText({
        model: claude,
        tools: TOOL_SET,
        messages,
        prepareStep: (options) => (options.stepNumber > 0 ? custom(options) : { ...options, temperature: 0 }),
      });`,
    "a sort of what concurrent tasks inserted": `
      const byAgency = {};
      async function loadAgencies(urls) {
        await Promise.all(Object.entries(urls).map(async ([id, url]) => { byAgency[id] = await loadTool(url); }));
      }
      await loadAgencies({ north: "https://north.example", south: "https://south.example" });
      export function reply(messages) {
        const tools = Object.keys(byAgency).toSorted().map((id) => byAgency[id]);
        return anthropic.messages.create({ tools, messages });
      }`,
    "a hook that passes its options on": `
      export const agent = new ToolLoopAgent({
        model: claude,
        tools: TOOL_SET,
        prepareCall: ({ options, ...rest }) => ({ ...rest, temperature: options.temperature }),
      });`,
  });
});

describe("a converter that is named for its target", () => {
  testInvalidCases("no-tool-mutation", {
    "a write through a shallow copy": `
      export function adaptToolSchemaForGemini(schema, key) {
        const fields = { ...schema.properties };
        fields[key].description = "Optional."; // <- fault
        return { ...schema, properties: fields };
      }`,
  });
});

describe("a directory listing", () => {
  const createFiles = (devDependencies, marker) => ({
    "package.json": JSON.stringify({ devDependencies }),
    "agent.ts": `
      import { readdirSync } from "node:fs";
      export const createGuideTool = () => {
        const guides = readdirSync("guides");${marker}
        return tool({ description: \`Open a guide: \${guides.join(", ")}.\`, inputSchema: z.object({}) });
      };`,
  });

  testInvalidCases("no-unstable-tool-order", { "on Bun": createFiles({ "@types/bun": "latest" }, " // <- fault") });
  testValidCases({ "on Node": createFiles({}, "") });
});
