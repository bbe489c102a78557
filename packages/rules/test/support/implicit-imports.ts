import path from "node:path";
import type { Files } from "./project.ts";

const SHARED_FILES: Files = {
  "catalogue.ts": `
    import type Anthropic from "@anthropic-ai/sdk";
    export const FIND: Anthropic.Tool = { name: "find_flat", description: "Find a flat.", input_schema: { type: "object", properties: {} } };
    export const BOOK: Anthropic.Tool = { name: "book_viewing", description: "Book a viewing.", input_schema: { type: "object", properties: {} } };
    export const OFFER: Anthropic.Tool = { name: "make_offer", description: "Make an offer.", input_schema: { type: "object", properties: {} } };
    export const TOOLS = [FIND, BOOK, OFFER];`,
  "tool-set.ts": `
    import { tool } from "ai";
    import { z } from "zod";
    export const findFlat = tool({ description: "Find a flat.", inputSchema: z.object({}), execute: async () => "found" });
    export const bookViewing = tool({ description: "Book a viewing.", inputSchema: z.object({}), execute: async () => "booked" });
    export const TOOL_SET = { find_flat: findFlat, book_viewing: bookViewing };`,
  "clients.ts": `
    import { anthropic as provider } from "@ai-sdk/anthropic";
    import Anthropic from "@anthropic-ai/sdk";
    import { Client } from "@modelcontextprotocol/sdk/client/index.js";
    import { PrismaClient } from "@prisma/client";
    import OpenAI from "openai";
    import { Pool } from "pg";
    export const anthropic = new Anthropic();
    export const openai = new OpenAI();
    export const claude = provider("claude-opus-5");
    export const mcp = new Client({ name: "lettings", version: "1.0.0" });
    export const pool = new Pool();
    export const prisma = new PrismaClient();`,
  "compare.ts": `
    export const byName = (a: { name: string }, b: { name: string }) => (a.name < b.name ? -1 : a.name > b.name ? 1 : 0);`,
  "instructions.ts": `
    export const RULES = ${JSON.stringify("You help people to rent flats. Never promise a price, and confirm each viewing in writing. ".repeat(4))};`,
};

const EXPORTS: Record<string, string[]> = {
  "catalogue.ts": ["FIND", "BOOK", "OFFER", "TOOLS"],
  "tool-set.ts": ["findFlat", "bookViewing", "TOOL_SET"],
  "clients.ts": ["anthropic", "openai", "claude", "mcp", "pool", "prisma"],
  "compare.ts": ["byName"],
  "instructions.ts": ["RULES"],
  ai: ["generateText", "streamText", "tool"],
  zod: ["z"],
};

function needsImport(name: string, text: string): boolean {
  const used = name === "tool" ? /(?<![\w.])tool\(/ : new RegExp(`(?<![\\w"/@-]|[^.]\\.)${name}\\b(?!: )`);
  const declared = new RegExp(`\\b(import|const|let|function) (\\{[^}]*)?\\b${name}\\b`);
  return used.test(text) && !declared.test(text);
}

/**
 * Keeps cases short: a TypeScript file may use the names in EXPORTS without declaring them. The imports are put on its
 * first line, so that no line moves, and the project gains the shared files that it needs.
 */
export function addImplicitImports(files: Files): Files {
  const project = { ...files };
  for (const [file, text] of Object.entries(files).filter(([name]) => /\.tsx?$/.test(name))) {
    for (const [source, exported] of Object.entries(EXPORTS)) {
      const names = exported.filter((name) => needsImport(name, text));
      if (names.length === 0) continue;
      const shared = SHARED_FILES[source];
      if (shared) project[source] = shared;
      const specifier = shared ? `./${path.posix.relative(path.posix.dirname(file), source)}` : source;
      project[file] = `import { ${names.join(", ")} } from "${specifier}"; ${project[file]}`;
    }
  }
  return project;
}
