import path from "node:path";
import { describe, expect, test } from "vitest";
import { createApp, locateFirstBreak } from "./support.ts";

/** A comment marks the expected line: `certain`, `uncertain`, or `cause` where certainty is up to the lint rules. */
function testCases(cases: Record<string, string | Record<string, string>>) {
  test.each(Object.entries(cases))("%s", async (_, source) => {
    const files = typeof source === "string" ? { "app.ts": source } : source;
    const [expected] = Object.entries(files).flatMap(([file, text]) =>
      text.split("\n").flatMap((code, index) => {
        const marker = /\/[/*] (certain|uncertain|cause)/.exec(code)?.[1];
        return marker ? { file, line: index + 1, ...(marker !== "cause" && { isCertain: marker === "certain" }) } : [];
      }),
    );
    const { root, cause } = await locateFirstBreak(files);
    expect(cause).toMatchObject({ ...expected, file: path.join(root, expected.file) });
  });
}

const TOOLS = `
  const schema = { type: "object" };
  const search = { name: "search", description: "Searches the catalog.", input_schema: schema };
  const order = { name: "order", description: "Places an order.", input_schema: schema };
  const refund = { name: "refund", description: "Refunds an order.", input_schema: schema };`;

describe("a system prompt", () =>
  testCases({
    "the one interpolation of several that changed": createApp(`system: \`You help \${process.title}.
      Working directory: \${process.cwd()}
      Turns so far: \${turn /* certain */}
      Platform: \${process.platform}\``),
    "a concatenation": createApp(
      "system",
      "",
      `const system = "You are a cook. " +
      "Orders waiting: " +
      (turn * 3) + // certain
      ". Be brief.";`,
    ),
    "an interpolation at the start": createApp("system: `${turn} orders are waiting in the kitchen.` // certain\n"),
    "an interpolation after an imported constant": {
      "base.ts": 'export const BASE = "You are a careful accountant.";',
      "app.ts": createApp("system: BASE + turn // certain\n", 'import { BASE } from "./base.ts";'),
    },
    "the innermost of nested templates": {
      "context.ts": "export function describe(turn) {\n return `Open tickets: ${turn}`; // certain\n}",
      "index.ts": 'export * from "./context.ts";',
      "app.ts": createApp(
        "system: `You triage tickets. Context: ${prompts.describe(turn)} Be brief.`",
        'import * as prompts from "./index.ts";',
      ),
    },
    "an element of a joined array": createApp(
      "system",
      "",
      `const system = [
      "You are a librarian. The shelves hold:",
      listBooks(turn), // certain
      "Recommend one.",
    ].join("\\n");
    function listBooks(count) { return Array.from({ length: count }, (_, index) => index).join(); }`,
    ),
    "a section that is pushed under a condition": createApp(
      'system: parts.join("\\n")',
      "",
      `const parts = ["You are a tutor."];
      if (turn > 2) { // certain
        parts.push("Wrap the lesson up.");
      }
      parts.push("Use simple words.");`,
    ),
    "constants that a condition selects": createApp(
      "system",
      `const PLAN = "You are in planning mode. Change nothing.";
      const BUILD = "You are in building mode. Edit freely.";`,
      "const system = turn < 2 ? PLAN : BUILD; // certain",
    ),
    "an early return": createApp(
      "system: getPrompt(turn)",
      `function getPrompt(turn) {
      if (turn === 1) return "Greet the visitor warmly."; // certain
      return "Answer without a greeting.";
    }`,
    ),
    "a block that appears": createApp(
      "system",
      "",
      `const system = [{ type: "text", text: "You are a tutor." }];
      if (turn > 1) system.push({ type: "text", text: "The student needs a hint." }); // certain`,
    ),
    "a dedented template in a file with a BOM and CRLF": `\uFEFF${createApp(`system: \`
        Вы помощник в магазине.
        Товаров в корзине: \${turn /* certain */}
      \`.replace(/^ +/gm, "")`).replaceAll("\n", "\r\n")}`,
    "the template that is sent, not a copy of it": {
      "other.ts": "export const other = (count) => `You track parcels. Parcels in transit: ${count}.`;",
      "app.ts": createApp("system: `You track parcels. Parcels in transit: ${turn}.` // certain\n"),
    },
    "text that reaches the request through an event": {
      "plugin.ts": `export function install(bus) {
        bus.on("prompt", (event) => event.write(\`The number of unread notifications is \${event.turn}.\`)); // certain
      }`,
      "app.ts": createApp(
        "system: Buffer.concat(chunks).toString()",
        `import { EventEmitter } from "node:events";
        import { install } from "./plugin.ts";
        const bus = new EventEmitter();
        install(bus);`,
        'const chunks = []; bus.emit("prompt", { turn, write: (text) => chunks.push(Buffer.from(text)) });',
      ),
    },
    "the caller of a wrapper": {
      "llm.ts":
        "export class Llm { constructor(client) { this.client = client; } complete({ prompt, messages }) {\n return this.client.messages.create({ system: prompt, messages }); } }",
      "app.ts": `import { Llm } from "./llm.ts";
        export const chat = (client, turn, messages) => new Llm(client).complete({
          prompt: "Step: " + turn + " of 4", // certain
          messages,
        });`,
    },
    "a placeholder that is replaced": createApp(
      "system",
      'const TEMPLATE = "You are {{name}}. The basket has {{count}} items. Be brief.";',
      `const system = TEMPLATE
      .replace("{{name}}", process.title)
      .replace("{{count}}", turn); // certain`,
    ),
    "a placeholder in a template file": {
      "prompt.md": "You are a guide. It is {{now}}. Be brief.",
      "app.ts": createApp(
        "system",
        'import fs from "node:fs";\nconst template = fs.readFileSync(import.meta.dirname + "/prompt.md", "utf8");',
        'const system = template.replace("{{now}}", performance.now()); // certain',
      ),
    },
    "a value that a template engine inserts": createApp(
      "system",
      `const render = (text, data) => text.replace(/{{ (\\w+) }}/g, (_, key) => data[key]);`,
      `const system = render("Shop: {{ shop }}. Visitors today: {{ visitors }}.", {
      shop: process.title,
      visitors: turn, // certain
    });`,
    ),
    "data with no literal text": createApp("system: JSON.stringify([turn]) // uncertain\n"),
  }));

describe("a tool", () =>
  testCases({
    "the description of the changed tool, where another has the same text": createApp(
      "tools",
      "",
      `const tools = [
      { name: "a", description: \`Calls remaining today: \${5 * 2}\`, input_schema: {} },
      { name: "b", description: \`Calls remaining today: \${9 - turn}\`, input_schema: {} }, // certain
    ];`,
    ),
    "an enum": createApp(
      "tools: [open]",
      "",
      `const open = {
      name: "open",
      input_schema: { type: "object", properties: {
        mode: { enum: ["read", "write"] },
        file: {
          type: "string",
          enum: Array.from({ length: turn }, (_, index) => String(index)), // cause
        },
      } },
    };`,
    ),
    "an adapter that edits every description": createApp(
      "tools",
      TOOLS,
      `const tools = [search, order].map((tool) => ({
      ...tool,
      description: \`\${tool.description} Budget left: \${9 - turn}\`, // certain
    }));`,
    ),
    "a conditional spread": createApp(
      "tools",
      TOOLS,
      `const tools = [
      search,
      ...(process.env.NO_ORDERS ? [] : [order]),
      ...(turn > 2 ? [refund] : []), // certain
    ];`,
    ),
    "the deletion of the tool's key": createApp(
      "tools: Object.values(byName)",
      TOOLS,
      `const byName = { search, order, other: refund };
      delete byName.other;
      if (turn > 1) delete byName.order; // certain`,
    ),
    "a conditional push": createApp(
      "tools",
      TOOLS,
      `const tools = [search];
      if (turn < 3) // certain
        tools.push(order);`,
    ),
    "the filter that names the tool": createApp(
      "tools",
      TOOLS,
      `const tools = [search, order, refund]
      .filter(Boolean)
      .filter(({ name }) => name !== "order" || turn < 2); // certain`,
    ),
    "a sort in a helper": {
      "rank.ts": `export function rank(tools, turn) {
        tools.sort((a, b) => (turn > 1 ? -1 : 1) * a.name.localeCompare(b.name)); // cause
      }`,
      "app.ts": createApp(
        "tools",
        `import { rank } from "./rank.ts";${TOOLS}`,
        "const tools = [search, order]; rank(tools, turn);",
      ),
    },
    "a sort that a rule reports": createApp(
      "tools",
      TOOLS,
      `const tools = [search, order, refund]
      .toSorted((a, b) => (a.name.length * turn) % 7 - (b.name.length * turn) % 7); // certain`,
    ),
  }));

describe("a history", () =>
  testCases({
    "a window": createApp("messages: history.slice(-3) // uncertain\n"),
    "a window that a rule reports": createApp(
      'model: "claude-sonnet-5", messages: recent',
      "const chatHistory = [];",
      `chatHistory.push({ role: "user", content: "Question " + turn });
      const recent = chatHistory.slice(-9); // certain
      chatHistory.push({ role: "assistant", content: "Answer " + turn });`,
    ),
    "the slice that moves, not the one that keeps the opening": createApp(
      "messages: [...history.slice(0, 1), ...recent]",
      "",
      "const recent = history.slice(1).slice(-4); // uncertain",
    ),
    "a window, not a copy": createApp("messages: recent.slice()", "", "const recent = history.slice(-3); // uncertain"),
    "a window in a helper, not the slice of a string": createApp(
      "messages: trim(history)",
      `function trim(all) {
      const short = all.map((message) => ({ ...message, content: message.content.slice(0, 500) }));
      while (short.length > 3) short.shift(); // uncertain
      return short;
    }`,
    ),
    "an assignment to old messages": createApp(
      "messages: history",
      "",
      `for (const message of history.slice(0, -4)) {
      message.content = "[cleared to save space]"; // certain
    }`,
    ),
    "a truncation of old messages": createApp(
      "messages: history",
      "",
      `history.slice(0, -4).forEach((message) => {
      message.content = message.content.slice(0, 10); // uncertain
    });`,
    ),
    "a reminder on the last message only": createApp(
      "messages",
      "",
      `const last = history.at(-1);
      const messages = [
        ...history.slice(0, -1),
        { ...last, content: \`\${last.content} <reminder>Stay on topic.</reminder>\` }, // certain
      ];`,
    ),
    "a context message ahead of the history": createApp(
      "messages",
      "",
      `const messages = [
        { role: "user", content: \`Items in the basket: \${turn}\` }, // certain
        ...history,
      ];`,
    ),
  }));

describe("state and data", () =>
  testCases({
    "a field of a class in another file": {
      "memory.ts": `export class Memory {
        notes = [];
        add(note) { this.notes.push(note); }
        render() {
          return "Known facts:\\n" + this.notes.map((note) => \`- \${note}\`).join("\\n"); // certain
        }
      }`,
      "app.ts": createApp(
        "system: `You are a secretary.\\n${memory.render()}`",
        'import { Memory } from "./memory.ts";\nconst memory = new Memory();',
        'memory.add("fact " + turn);',
      ),
    },
    "text that is appended with +=": createApp(
      "system",
      "",
      `let system = "You are a guide. ";
      system += "Stops visited: ";
      system += turn; // certain
      system += " Be brief.";`,
    ),
    "a prompt that is looked up by a key": createApp(
      "system",
      `const PROMPTS = {
      plan: "You make a plan and change nothing.",
      act: "You carry the plan out.",
    };`,
      `const mode = turn > 1 ? "act" : "plan";
      const system = PROMPTS[mode]; // certain`,
    ),
    "a part whose value is empty at first": createApp(
      "system",
      "",
      `const hint = turn > 1 ? lookUp() : "";
      function lookUp() { return String(turn * 1000); }
      const system = \`You coach chess players.
        \${hint /* certain */}
        Never reveal the solution.\`;`,
    ),
    "tools that are pushed as their loaders finish": createApp(
      "tools",
      TOOLS,
      `const tools = [];
      await Promise.all([search, order].map(async (tool, index) => {
        await new Promise((resolve) => setTimeout(resolve, (index + turn) % 2 ? 20 : 0));
        tools.push(tool); // cause
      }));`,
    ),
    "a registry that grows": {
      "registry.ts": `const registry = new Map();
        export function register(tool) {
          registry.set(tool.name, tool); // cause
        }
        export const listTools = () => [...registry.values()];`,
      "app.ts": createApp(
        "tools: listTools()",
        'import { listTools, register } from "./registry.ts";',
        'register({ name: "tool" + turn, input_schema: {} });',
      ),
    },
    "a definition that is edited in place": createApp("tools: [search]", TOOLS, "search.description += `!`; // cause"),
    "a schema whose keys are reordered": createApp(
      "tools: [open]",
      "",
      `const keys = turn > 1 ? ["b", "a"] : ["a", "b"]; // cause
      const open = { name: "open", input_schema: { type: "object",
        properties: Object.fromEntries(keys.map((key) => [key, { type: "string" }])),
      } };`,
    ),
    "a summary that replaces old messages": createApp(
      "messages: history",
      "",
      `if (history.length > 5) {
      history.splice(0, 4, { role: "user", content: "Summary of the conversation: two questions." }); // uncertain
    }`,
    ),
  }));

describe("a setting", () =>
  testCases({
    "the field that changed": createApp(
      'system: "Be brief.",\n model: turn > 2 ? "claude-opus-5" : "claude-sonnet-5" // uncertain\n',
    ),
  }));

test("names the line that computes an interpolated variable", async () => {
  const { cause, origin } = await locateFirstBreak({
    "app.ts": createApp("system: `The current time is ${now}.`", "", "const now = performance.now();"),
  });
  expect([cause.line, origin.code]).toEqual([5, "const now = performance.now();"]);
});

test("lists the other lines that fit", async () => {
  const { cause, alternatives } = await locateFirstBreak({
    "app.ts": createApp("messages: recent.slice(-99)", "", "const recent = history.slice(-3);"),
  });
  expect([cause.isCertain, [cause, ...alternatives].map(({ line }) => line).sort()]).toEqual([false, [3, 5]]);
});
