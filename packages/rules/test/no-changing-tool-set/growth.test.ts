import { describe } from "vitest";
import { testInvalidCases, testValidCases } from "../support/cases.ts";

describe("a kept list that each request adds to", () => {
  testInvalidCases("no-changing-tool-set", {
    "in a field": `
      export class Bot {
        private tools: any[] = [FIND];
        async chat(messages: any[]) {
          this.tools.push(BOOK); // <- fault
          return anthropic.messages.create({ tools: this.tools, messages });
        }
      }`,
    "in a module, which starts empty": `
      const tools: any[] = [];
      export const go = (messages: any[]) => {
        tools.push(FIND, BOOK); // <- fault
        return anthropic.messages.create({ tools: tools, messages });
      };`,
  });

  testValidCases({
    "unless it is emptied first": `
      const tools: any[] = [];
      export const go = (messages: any[]) => {
        tools.length = 0;
        tools.push(FIND, BOOK);
        return anthropic.messages.create({ tools: tools, messages });
      };`,
    "or filled only while empty": `
      const tools: any[] = [];
      export const go = (messages: any[]) => {
        if (tools.length === 0) tools.push(FIND, BOOK);
        return anthropic.messages.create({ tools: tools, messages });
      };`,
    "or the tool is taken out again": `
      export class Bot { private tools: any[] = [FIND];
        async chat(messages: any[]) { this.tools.push(BOOK); try { return await anthropic.messages.create({ tools: this.tools, messages });
       } finally { this.tools.pop(); } }
      }`,
    "or added only if it is missing": `
      export class Bot { private tools: any[] = [FIND];
        async chat(messages: any[]) { if (!this.tools.includes(BOOK)) this.tools.push(BOOK); return anthropic.messages.create({ tools: this.tools, messages }); }
      }`,
  });
});

describe("a LangGraph node", () => {
  testInvalidCases("no-changing-tool-set", {
    "that picks tools by its state": `
      import { ChatAnthropic } from "@langchain/anthropic";
      import { StateGraph } from "@langchain/langgraph";
      const llm = new ChatAnthropic({});
      async function node(state: any) {
        const tools = state.phase === "plan" ? [FIND] : TOOLS; // <- fault
        return { messages: [await llm.bindTools(tools).invoke(state.messages)] };
      }
      new StateGraph({} as any).addNode("agent", node);`,
  });

  testValidCases({
    "that binds the same tools each time": `
      import { StateGraph } from "@langchain/langgraph";
      import { ChatAnthropic } from "@langchain/anthropic";
      new StateGraph({} as any).addNode("agent", async (state: any) => ({ messages: [await new ChatAnthropic({}).bindTools(TOOLS).invoke(state.messages)] }));`,
  });
});
