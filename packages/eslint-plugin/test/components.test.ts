import path from "node:path";
import typescriptParser from "@typescript-eslint/parser";
import * as astroParser from "astro-eslint-parser";
import { Linter } from "eslint";
import * as svelteParser from "svelte-eslint-parser";
import { describe, expect, test } from "vitest";
import * as vueParser from "vue-eslint-parser";
import { lintDirectory } from "../../rules/test/support/lint.ts";
import { createProject } from "../../rules/test/support/project.ts";
import plugin from "../src/index.ts";

const SCRIPT = `import { generateText, tool } from "ai";
import { z } from "zod";
const prompt: string = "Hello";
generateText({
  prompt,
  tools: {
    clock: tool({ description: \`It is \${Date.now()}.\`, inputSchema: z.object({}) }),
    reset: tool({ description: "Resets the clock.", inputSchema: z.object({}) }),
  },
});`;

describe.each([
  ["vue", vueParser, (script: string) => `<script setup lang="ts">\n${script}\n</script>\n<template>It's</template>`],
  ["svelte", svelteParser, (script: string) => `<script lang="ts">\n${script}\n</script>\n<p>It's</p>`],
  ["astro", astroParser, (script: string) => `---\n${script}\n---\n<p>It's</p>`],
])("a .%s file", (extension, parser, createComponent) => {
  const name = `Chat.${extension}`;

  test("is linted at the right position, and never fixed", () => {
    const text = createComponent(SCRIPT);
    const cwd = createProject({ [name]: text });
    const languageOptions = { parser, parserOptions: { parser: typescriptParser } };
    const config = [{ files: [name], languageOptions }, plugin.configs.strict];
    const { fixed, messages } = new Linter({ cwd }).verifyAndFix(text, config, path.join(cwd, name));
    expect(fixed).toBe(false);
    expect(messages).toMatchObject([{ ruleId: "prompt-cache/no-volatile-definition", line: 8, column: 41 }]);
  });

  test("is followed as a caller", () => {
    const root = createProject({
      [name]: createComponent('import { send } from "./agent.ts";\nsend(Date.now());'),
      "agent.ts": `${SCRIPT.replace("Date.now()", "label").replace("generateText({", "export const send = (label) => generateText({")}`,
    });
    const findings = lintDirectory(root, { rule: "no-volatile-definition" });
    expect(findings.map(({ message }) => message)).toEqual([expect.stringContaining(`${name}:3`)]);
  });
});

test("a component is followed as an import", () => {
  const root = createProject({
    "Clock.svelte": "<script module>\nexport const getLabel = () => Date.now();\n</script>",
    "agent.ts": `import { getLabel } from "./Clock.svelte";\n${SCRIPT.replace("Date.now()", "getLabel()")}`,
  });
  expect(lintDirectory(root)).toMatchObject([{ file: "agent.ts", rule: "no-volatile-definition" }]);
});
