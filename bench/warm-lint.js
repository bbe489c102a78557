// Lints each file repeatedly with one more character typed, as an editor does, under two configs in turn.
// Usage: warm-lint.js <config> <config> <files...>. Prints the times in ms, by config, file and round.
import fs from "node:fs";
import { ESLint } from "eslint";

const WARM_UP_ROUNDS = 10;
const ROUNDS = 15;

const files = process.argv.slice(4);
const hosts = process.argv.slice(2, 4).map((overrideConfigFile) => new ESLint({ overrideConfigFile }));
const times = hosts.map(() => files.map(() => []));

for (const [fileIndex, filePath] of files.entries()) {
  const saved = fs.readFileSync(filePath, "utf8");
  for (let round = 0; round < WARM_UP_ROUNDS + ROUNDS; round++) {
    for (const [hostIndex, host] of hosts.entries()) {
      const start = performance.now();
      await host.lintText(`${saved}\n// ${"x".repeat(round)}${hostIndex}`, { filePath });
      if (round >= WARM_UP_ROUNDS) times[hostIndex][fileIndex].push(performance.now() - start);
    }
  }
}
console.log(JSON.stringify(times));
