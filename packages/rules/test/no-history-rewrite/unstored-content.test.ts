import { describe } from "vitest";
import { testInvalidCases, testValidCases } from "../support/cases.ts";

const RULE = "no-history-rewrite";

describe("text that is added only to the copy that is sent", () => {
  testInvalidCases(RULE, {
    "in a deep copy": `
      export function reply(history, context) {
        const messages = structuredClone(history);
        const latest = messages.findLast((m) => m.role === "user");
        latest.content += context; // <- fault
        return anthropic.messages.create({ messages });
      }`,
    "in a slot of a shallow copy": `
      export function reply(history, context) {
        const messages = [...history];
        const last = messages[messages.length - 1];
        if (last.role === "user") messages[messages.length - 1] = { ...last, content: \`\${context}\\n\${last.content}\` }; // <- fault
        return anthropic.messages.create({ messages });
      }`,
    "at an index that a helper finds": `
      function findLastUserIndex(list) {
        for (let i = list.length - 1; i >= 0; i--) if (list[i].role === "user") return i;
        return -1;
      }
      export function reply(history, context) {
        const messages = [...history];
        const index = findLastUserIndex(messages);
        messages[index] = { ...messages[index], content: messages[index].content + context }; // <- fault
        return anthropic.messages.create({ messages });
      }`,
    "beside a call that saves the bare text": `
      export async function reply(chat, question, context) {
        await saveMessage(chat.id, "user", question);
        return anthropic.messages.create({ messages: [...chat.history, { role: "user", content: context + question }] }); // <- fault
      }`,
    "in a map": `
      export const reply = (history, context) => anthropic.messages.create({
        messages: history.map((m, i) => (i === history.length - 1 && m.role === "user" ? { ...m, content: m.content + context } : m)), // <- fault
      });`,
    "in a new last element": `
      export function reply(history, context) {
        const last = history.at(-1);
        const messages = [...history.slice(0, -1), { role: "user", content: [...last.content, { type: "text", text: context }] }]; // <- fault
        return anthropic.messages.create({ messages });
      }`,
    "by a helper that edits its argument": `
      function addReminder(messages, text) {
        for (let i = messages.length - 1; i >= 0; i--) {
          if (messages[i].role !== "user") continue;
          messages[i] = { ...messages[i], content: messages[i].content + text }; // <- fault
          return;
        }
      }
      export function reply(history, text) {
        const messages = [...history];
        addReminder(messages, text);
        return anthropic.messages.create({ messages });
      }`,
    "by a helper that gets loaded messages as an option": `
      function addReminder(input) {
        const latest = input.messages.findLast((m) => m.role === "user");
        latest.parts.push({ type: "text", text: input.text }); // <- fault
      }
      export async function reply(store, id, text) {
        const messages = await store.load(id);
        addReminder({ messages, text });
        return streamText({ model: claude, messages });
      }`,
    "by a hook in a list": `
      const addReminder = (request) => {
        request.messages.findLast((m) => m.role === "user").content += "Be brief."; // <- fault
      };
      export function reply(history) {
        const request = { messages: structuredClone(history) };
        for (const hook of [addReminder]) hook(request);
        return anthropic.messages.create({ messages: request.messages });
      }`,
    "in a host's transform hook": `
      export const plugin = () => ({
        "experimental.chat.messages.transform": async (_input, output) => {
          const latest = output.messages.findLast((m) => m.info.role === "user");
          latest?.parts.push({ type: "text", text: "Stay in plan mode." }); // <- fault
        },
      });`,
    "beside a stored message without it": `
      export async function reply(history, question, context) {
        const messages = [...history, { role: "user", content: context + question }]; // <- fault
        // repaired: const messages = [...history, { role: "user", content: question }];
        const response = await anthropic.messages.create({ messages });
        history.push({ role: "user", content: question }, { role: "assistant", content: response.content });
      }`,
  });

  testValidCases({
    "but not text that is added to the stored message": `
      export class Chat {
        history = [];
        reply(context) {
          const latest = this.history.findLast((m) => m.role === "user");
          latest.content += context;
          return anthropic.messages.create({ messages: this.history });
        }
      }`,
    "or through a shallow copy of it": `
      export function reply(history, context) {
        const messages = [...history];
        messages.findLast((m) => m.role === "user").content += context;
        return anthropic.messages.create({ messages });
      }`,
    "or a message of its own behind the history": `
      export const reply = (history, context) => anthropic.messages.create({ messages: [...history, { role: "user", content: context }] });`,
    "or neighbours that a converter merges": `
      export function reply(history) {
        const messages = [];
        for (const message of history) {
          const last = messages.at(-1);
          if (last?.role === "user" && message.role === "user") last.content += message.content;
          else messages.push({ ...message });
        }
        return anthropic.messages.create({ messages });
      }`,
  });
});

describe("content that is computed again on each turn", () => {
  testInvalidCases(RULE, {
    "a signed URL": `
      import { getSignedUrl } from "@aws-sdk/s3-request-presigner";
      async function toMessage(s3, { role, command }) {
        const image = await getSignedUrl(s3, command); // <- fault
        // repaired: const image = await getSignedUrl(s3, command, { signingDate: command.createdAt });
        return { role, content: [{ type: "image", image }] };
      }
      export const reply = async (s3, history) => generateText({ model: claude, messages: await Promise.all(history.map((m) => toMessage(s3, m))) });`,
    "a clock in a message ahead of the history": `
      export const reply = (history) => anthropic.messages.create({
        messages: [{ role: "user", content: "Time: " + new Date().toISOString() }, ...history], // <- fault
        // repaired: messages: [{ role: "user", content: "Date: " + new Date().toDateString() }, ...history],
      });`,
    "an age": `
      export function reply(history) {
        const now = Date.now(); // <- fault
        const messages = [];
        for (const { role, content, sentAt } of history) messages.push({ role, content: now - sentAt + " ms ago: " + content });
        return anthropic.messages.create({ messages });
      }`,
    "a delimiter in a data part's converter": {
      "parts.ts": `
        export function convertPart(part) {
          const tag = crypto.randomUUID(); // <- fault
          return { type: "text", text: tag + part.data + tag };
        }`,
      "agent.ts": `
        import { convertToModelMessages } from "ai";
        import { convertPart } from "./parts.js";
        export const reply = async (history) => streamText({ model: claude, messages: await convertToModelMessages(history, { convertDataPart: convertPart }) });`,
    },
  });

  testValidCases({
    "but not a message's own time": `
      export const reply = (history) => anthropic.messages.create({
        messages: history.map((m) => ({ role: m.role, content: new Date(m.sentAt).toISOString() + m.content })),
      });`,
    "or an id that the model does not read": `
      export const reply = (history) => streamText({ model: claude, messages: history.map((m) => ({ ...m, id: crypto.randomUUID() })) });`,
  });
});
