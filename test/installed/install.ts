import fs from "node:fs";
import path from "node:path";
import { runOrThrow } from "../support/run.ts";

export async function installPackages(directory: string, ...packages: string[]): Promise<void> {
  fs.mkdirSync(directory, { recursive: true });
  fs.writeFileSync(path.join(directory, "package.json"), '{ "private": true, "type": "module" }');
  await runOrThrow(directory, "npm", ["install", "--no-audit", "--no-fund", "--prefer-offline", ...packages]);
}
