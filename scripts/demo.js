// Lints the agent in test-fixtures/demo and prints its migration. Nothing is written.
import { spawnSync } from "node:child_process";
import path from "node:path";

const root = path.dirname(import.meta.dirname);

function runStep(title, script, args, expectedStatus) {
  console.log(`\n$ ${title}`);
  const options = { cwd: path.join(root, "test-fixtures/demo"), stdio: "inherit" };
  const { status } = spawnSync(process.execPath, [path.join(root, script), ...args], options);
  if (status !== expectedStatus) process.exit(1);
}

// ESLint exits with 1 because the agent has faults to show.
runStep(
  "eslint --config lint.config.js src",
  "node_modules/eslint/bin/eslint.js",
  ["--config", "lint.config.js", "src"],
  1,
);
runStep("prompt-cache migrate src/search-agent.ts", "dist/bin.js", ["migrate", "src/search-agent.ts"], 0);
