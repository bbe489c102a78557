// Preloaded into the CLI. Prints the name of each JavaScript file that it reads from the working directory.
import fs from "node:fs";
import path from "node:path";

const { readFileSync } = fs;
fs.readFileSync = (file, ...args) => {
  if (String(file).startsWith(process.cwd() + path.sep) && String(file).endsWith(".js")) {
    console.error(`read ${path.basename(file)}`);
  }
  return readFileSync(file, ...args);
};
