import { describe, expect, test } from "vitest";
import { CONVERTIBLE, STRICT } from "../src/safety/throwing.ts";
import { agentSource, rewriteAndCompare, toolSource } from "./support.ts";

const HELPERS = `import { betaTool } from "@anthropic-ai/sdk/helpers/beta/json-schema";
import { tool } from "@openai/agents";
import { zodFunction } from "openai/helpers/zod";
`;
const FIELDS = 'name: "look", description: "Looks."';
const anthropic = (schema: string): string => `betaZodTool({ ${FIELDS}, inputSchema: ${schema}, run: () => "" })`;
const openai = (schema: string): string => `zodFunction({ ${FIELDS}, parameters: ${schema} })`;
const agents = (schema: string): string => `tool({ ${FIELDS}, parameters: ${schema}, execute: () => "" })`;

/** A program that does without its tool if making it throws. */
const trying = (definition: string, top = ""): string =>
  agentSource({ top: HELPERS + top, body: `let tools = [];\n  try {\n    tools = [${definition}];\n  } catch {}` });

describe("a call that may throw stays where it is reached", () => {
  test.each([
    ["a field with no JSON Schema", anthropic("z.object({ at: z.date() })")],
    ["such a field in a constant", anthropic("z.object({ when })"), "const when = z.date();"],
    ["such a field in a function", anthropic("z.object({ at: when() })"), "const when = () => z.date();"],
    ["a schema that is no object", anthropic("z.object({}).nullable()")],
    ["a JSON Schema that is no object", `betaTool({ ${FIELDS}, inputSchema: { type: "array" }, run: () => "" })`],
    ["an optional field in strict mode", openai("z.object({ at: z.string().optional() })")],
    ["zod outside strict mode", agents("z.object({}), strict: false")],
    [
      "a wrapper that converts",
      `defineTool({ ${FIELDS}, inputSchema: z.object({ at: z.date() }) })`,
      "const defineTool = (one) => betaZodTool({ ...one, inputSchema: one.inputSchema });",
    ],
    ["zod's own conversion", toolSource("look", undefined, "z.toJSONSchema(z.object({ at: z.date() }))")],
    [
      "a part of a refined schema",
      anthropic("Range.pick({ to: true })"),
      "const Range = z.object({ to: z.number() }).refine(Boolean);",
    ],
    ["a method of a plugin that is not set up", toolSource("look", undefined, 'z.object({}).openapi("Look")')],
  ])("%s", async (_, definition, top = "") => {
    const { text } = await rewriteAndCompare(trying(definition, top));
    expect(text).toContain("description: LOOK_DESCRIPTION");
  });
});

describe("a definition that needs what may be missing stays", () => {
  test.each([
    ["a key that is not written", "const config = {};", "config.search.limit"],
    ["such a key, in a function", "const config = {}; const limit = (all) => all.search.limit;", "limit(config)"],
    ["a row past the end", "const ZONES = [];", "ZONES[0].id"],
    [
      "a function that can run off its end",
      'function find() { if (!1) return "a"; }\nconst ZONE = find();',
      "ZONE.trim()",
    ],
    ["a search inside a function", "const find = () => [{ id: 1 }].find(({ id }) => id > 1);", "find().id"],
    ["an optional chain", "const ZONE = process.env.NO_SUCH_ZONE?.trim();", "ZONE.toUpperCase()"],
    ["an argument of a built-in", "const ZONES = Date.now() < 0 ? {} : null;", "Object.keys(ZONES)"],
    [
      "a setting inside an argument",
      "const config = { zone: process.env.NO_SUCH_ZONE }; const loud = ({ zone }) => zone.toUpperCase();",
      "loud(config)",
    ],
  ])("%s", async (_, top, read) => {
    const program = trying(toolSource("look", `\`In \${${read}}\``), top);
    expect(await rewriteAndCompare(program)).toMatchObject({
      text: program,
      reasons: [expect.stringContaining("may be missing")],
    });
  });
});

describe("a helper moves with every part of zod that it is said to take", () => {
  const FIELDS_BY_PART: Record<string, string> = {
    object: "z.object({})",
    strictObject: "z.strictObject({})",
    literal: 'z.literal("a")',
    enum: 'z.enum(["a"])',
    nativeEnum: 'z.nativeEnum({ A: "a" })',
    array: "z.array(z.string())",
    default: 'z.string().default("a")',
    describe: 'z.string().describe("A")',
    regex: "z.string().regex(/a/)",
    extend: "z.object({}).extend({})",
    union: "z.union([z.string(), z.number()])",
    discriminatedUnion: 'z.discriminatedUnion("kind", [z.object({ kind: z.literal("a") })])',
    or: "z.string().or(z.number())",
    record: "z.record(z.string(), z.number())",
    refine: "z.string().refine((text) => text.length > 1)",
  };
  const createField = (part: string): string => {
    if (/^(string|number|int|boolean|null|any|unknown)$/.test(part)) return `z.${part}()`;
    if (/^(strict|partial|passthrough)$/.test(part)) return `z.object({}).${part}()`;
    if (/^(min|max|positive|nonnegative|[gl]te?)$/.test(part)) return `z.number().${part}(1)`;
    return FIELDS_BY_PART[part] ?? `z.string().${part}(${part === "length" ? 1 : ""})`;
  };

  test.each([
    ["OpenAI's", openai, STRICT],
    ["the Agents SDK's", agents, STRICT],
    ["Anthropic's", anthropic, CONVERTIBLE],
  ])("%s", async (_, helper, parts) => {
    const fields = [...parts].map((part) => `${part}: ${createField(part)}`);
    const { text } = await rewriteAndCompare(
      agentSource({ top: HELPERS, tools: `[${helper(`z.object({ ${fields.join()} })`)}]` }),
    );
    expect(text).toContain("tools: [LOOK_TOOL]");
  });
});
