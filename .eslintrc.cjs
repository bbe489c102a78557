const eslintPlugin = require("eslint-plugin-eslint-plugin").default;

/** The workspace packages that each one may import. */
const PACKAGE_DEPENDENCIES = {
  runtime: [],
  cost: ["runtime"],
  analysis: [],
  codemod: ["analysis"],
  rules: ["analysis", "codemod"],
  "eslint-plugin": ["analysis", "rules"],
  cli: ["runtime", "cost", "analysis", "codemod", "rules"],
};

/** The directories of packages/analysis/src, lowest first. Each may import only those before it. */
const ANALYSIS_LAYERS = [
  ...["text", "ast", "project", "heuristics", "models", "module-graph", "call-graph", "dependence", "interpreter"],
  ...["sinks", "serialization", "pinned-lists", "checks", "diagnostics"],
];

function createLayerPattern(layer, index) {
  const higher = [...ANALYSIS_LAYERS.slice(index + 1).map((name) => `${name}/`), "file-model\\.ts", "index\\.ts"];
  return {
    regex: `^(\\.\\./)+(${higher.join("|")})`,
    message: `${layer}/ may import only the directories before it in ANALYSIS_LAYERS.`,
  };
}

function createPackagePattern(name) {
  const allowed = PACKAGE_DEPENDENCIES[name];
  const forbidden = Object.keys(PACKAGE_DEPENDENCIES)
    .filter((other) => other !== name && !allowed.includes(other))
    .join("|");
  return {
    regex: `^(@prompt-cache/|prompt-cache-)(${forbidden})(/|$)|/(${forbidden})/src/`,
    message: `packages/${name} may import only these packages: ${allowed.join(", ") || "none"}.`,
  };
}

function restrictImports(directory, ...patterns) {
  return { files: [`packages/${directory}/**/*.ts`], rules: { "no-restricted-imports": ["error", { patterns }] } };
}

module.exports = {
  root: true,
  ignorePatterns: ["**/dist/", "test-fixtures/"],
  overrides: [
    {
      files: ["*.ts", "*.js", "*.mjs", "*.cjs"],
      extends: ["plugin:@typescript-eslint/strict", "plugin:@typescript-eslint/stylistic"],
      rules: {
        curly: ["error", "multi-line"],
        eqeqeq: ["error", "always", { null: "ignore" }],
        "max-lines": ["error", { max: 400, skipBlankLines: true, skipComments: true }],
        "@typescript-eslint/consistent-type-imports": "error",
        "@typescript-eslint/no-unused-vars": ["error", { argsIgnorePattern: "^_", ignoreRestSiblings: true }],
      },
    },
    {
      files: ["*.cjs"],
      rules: { "@typescript-eslint/no-require-imports": "off" },
    },
    {
      files: ["packages/*/src/**/*.ts"],
      rules: {
        "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }],
        // Patterns run over users' text, so they must take linear time.
        "regexp/no-super-linear-backtracking": ["error", { report: "potential" }],
        "regexp/no-super-linear-move": ["error", { report: "potential" }],
      },
    },
    ...Object.keys(PACKAGE_DEPENDENCIES).map((name) => restrictImports(`${name}/src`, createPackagePattern(name))),
    ...ANALYSIS_LAYERS.map((layer, index) =>
      restrictImports(`analysis/src/${layer}`, createPackagePattern("analysis"), createLayerPattern(layer, index)),
    ),
    {
      // Rules take ESLint's form only at run time, so packages/eslint-plugin/test writes them out for these checks.
      files: ["packages/eslint-plugin/src/**/*.ts"],
      rules: {
        ...eslintPlugin.configs["rules-recommended"].rules,
        // It looks for `suggest` in the source of `create`, which all rules share.
        "eslint-plugin/require-meta-has-suggestions": "off",
        "eslint-plugin/require-meta-docs-description": ["error", { pattern: "^[A-Z].*[^.]$" }],
        "eslint-plugin/require-meta-docs-recommended": "error",
        "eslint-plugin/report-message-format": ["error", "^[^a-z][^]*[^ ]$"],
      },
    },
    {
      files: ["**/test/**/*.ts"],
      rules: { "@typescript-eslint/no-non-null-assertion": "off" },
    },
  ],
};
