import fs from "node:fs";
import type { TestProject } from "vitest/node";
import { makeTempDir } from "../../packages/rules/test/support/project.ts";
import { runOrThrow, REPOSITORY } from "../support/run.ts";

declare module "vitest" {
  export interface ProvidedContext {
    dist: string;
  }
}

export default async function build(project: TestProject) {
  const dist = makeTempDir();
  await runOrThrow(REPOSITORY, process.execPath, ["scripts/build.js", "--outdir", dist]);
  project.provide("dist", dist);
  return () => fs.rmSync(dist, { recursive: true });
}
