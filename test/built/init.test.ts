import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { createProject } from "../../packages/rules/test/support/project.ts";
import type { Files } from "../../packages/rules/test/support/project.ts";
import { runCli } from "./hosts.ts";

const IMPORT = 'import promptCache from "eslint-plugin-prompt-cache";';
const PRESET = "promptCache.configs.recommended";
const LEGACY = '"plugin:prompt-cache/legacy-recommended"';

/** Runs `init --write` twice, and returns the first run's output and `file`, which the second run must not change. */
async function initialize(files: Files, file = Object.keys(files)[0]!) {
  const root = createProject(files);
  const readFile = () => fs.readFileSync(path.join(root, file), "utf8");
  const { status, stdout } = await runCli(root, "init", "--write");
  const text = readFile();
  await runCli(root, "init", "--write");
  expect([status, readFile()]).toEqual([0, text]);
  return { stdout, text };
}

test.each([
  [
    "eslint.config.js",
    'import js from "@eslint/js";\n\nexport default [\n  js.configs.recommended, // Base.\n];\n',
    `import js from "@eslint/js";\n${IMPORT}\n\nexport default [\n  js.configs.recommended, // Base.\n  ${PRESET},\n];\n`,
  ],
  [
    "eslint.config.mjs",
    "import ts from 'typescript-eslint'\nexport default ts.config(\n\t{ rules: {} }\n)\n",
    `import ts from 'typescript-eslint'\nimport promptCache from 'eslint-plugin-prompt-cache'\nexport default ts.config(\n\t{ rules: {} },\n\t${PRESET}\n)\n`,
  ],
  [
    "eslint.config.ts",
    "\uFEFF// @ts-check\r\nconst config = defineConfig([base]) satisfies object;\r\nexport default config;\r\n",
    `\uFEFF// @ts-check\r\n${IMPORT}\r\n\r\nconst config = defineConfig([base, ${PRESET}]) satisfies object;\r\nexport default config;\r\n`,
  ],
  [
    "eslint.config.cjs",
    '"use strict";\nmodule.exports = [];\n',
    `"use strict";\nconst promptCache = require("eslint-plugin-prompt-cache");\nmodule.exports = [${PRESET}];\n`,
  ],
  [".eslintrc.json", '// Ours.\n{ "extends": "next" }\n', `// Ours.\n{ "extends": ["next", ${LEGACY}] }\n`],
  [
    ".eslintrc.cjs",
    "module.exports = {\n  root: true,\n};\n",
    `module.exports = {\n  root: true,\n  extends: [${LEGACY}],\n};\n`,
  ],
  [
    "package.json",
    '{ "devDependencies": { "eslint-plugin-prompt-cache": "*" }, "eslintConfig": { "extends": ["a"] } }',
    `{ "devDependencies": { "eslint-plugin-prompt-cache": "*" }, "eslintConfig": { "extends": ["a", ${LEGACY}] } }`,
  ],
])("--write adds the preset to %s", async (file, before, after) => {
  expect((await initialize({ [file]: before })).text).toBe(after);
});

test.each<Files>([
  { ".oxlintrc.json": '{\n  "jsPlugins": ["other"],\n  "rules": {}\n}\n' },
  { "package.json": '{ "devDependencies": { "oxlint": "*" } }' },
  { "package.json": '{ "scripts": { "lint": "npx oxlint --fix" } }', ".eslintrc.json": "{}" },
])("--write adds the plugin and its rules to oxlint's JSON config, given %j", async (files) => {
  const { jsPlugins, overrides } = JSON.parse((await initialize(files, ".oxlintrc.json")).text);
  expect(jsPlugins.at(-1)).toBe("eslint-plugin-prompt-cache");
  expect(overrides).toMatchObject([
    { files: ["**/*"], rules: { "prompt-cache/no-sorted-tools": "error" } },
    { rules: { "prompt-cache/no-sorted-tools": "off" } },
  ]);
});

test.each([
  [
    ".husky/pre-commit",
    "npx lint-staged",
    /^npx lint-staged\nnpx --no prompt-cache check .*\n.* pin .*\ngit update-index .*\n$/,
  ],
  [
    "lefthook.yml",
    "# Ours.\npre-commit:\n  jobs:\n    - run: lint\n",
    /^# Ours\.\n[^]*- run: lint\n {4}- name: prompt-cache\n/,
  ],
  [
    "lefthook.yml",
    "pre-commit:\n  commands:\n    lint:\n      run: lint\n",
    /run: lint\n {4}prompt-cache:\n {6}run: npx/,
  ],
  [
    "lefthook.yml",
    "pre-push:\n  jobs:\n    - run: test\n",
    /run: test\npre-commit:\n {2}jobs:\n {4}- name: prompt-cache\n/,
  ],
  [".pre-commit-config.yaml", "repos:\n- repo: other\n  rev: v1\n", /rev: v1\n- repo: local\n[^]*verbose: true\n$/],
])("--write adds the hook to %s (%#)", async (file, before, expected) => {
  expect((await initialize({ [file]: before })).text).toMatch(expected);
});

describe("prints instructions, and changes nothing, for", () => {
  test.each([
    ["an unknown config helper", "eslint.config.js", "export default createConfig({ react: true });\n"],
    ["a config that is modified later", "eslint.config.js", "const all = [a];\nall.pop();\nexport default all;\n"],
    ["an element in parentheses", "eslint.config.js", "export default [(a)];\n"],
    ["a syntax error", "eslint.config.js", "export default [;\n"],
    ["mixed line endings", "eslint.config.js", "// A.\r\nexport default [];\n"],
    ["a spread that may set extends", ".eslintrc.cjs", "module.exports = { ...base };\n"],
    ["eslintrc in YAML", ".eslintrc.yml", "extends:\n  - base\n"],
    ["a hook that exits", ".husky/pre-commit", "lint\nexit 0\n"],
    ["YAML that would be reformatted", "lefthook.yml", "pre-commit:\n     jobs:   []\n"],
  ])("%s", async (_, file, before) => {
    const { stdout, text } = await initialize({ [file]: before });
    expect([text, stdout]).toEqual([before, expect.stringContaining(`to ${file} (by hand):`)]);
  });
});

test("without --write, init prints a diff and changes nothing", async () => {
  const root = createProject({ "eslint.config.js": "export default [];\n" });
  expect((await runCli(root, "init")).stdout).toContain(
    `-export default [];\n+${IMPORT}\n+\n+export default [${PRESET}];\n`,
  );
  expect(fs.readFileSync(path.join(root, "eslint.config.js"), "utf8")).toBe("export default [];\n");
});
