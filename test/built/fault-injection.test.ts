import fs from "node:fs";
import path from "node:path";
import { expect, inject, test } from "vitest";
import { createProject } from "../../packages/rules/test/support/project.ts";
import { REPOSITORY, runOrThrow } from "../support/run.ts";

const AGENT = `import { generateText, tool } from "ai";
import { z } from "zod";
const tools = {
  read: tool({ description: "Reads a note.", inputSchema: z.object({}) }),
  write: tool({ description: "Writes a note.", inputSchema: z.object({}) }),
};
export const answer = (messages) => generateText({ model: "anthropic/claude-opus-5", messages, tools });
`;

function injectFaults(root: string): Promise<string> {
  return runOrThrow(REPOSITORY, process.execPath, ["bench/inject.ts", root, "--dist", inject("dist")]);
}

test("prints the share of injected faults that are reported, and does not write to the directory", async () => {
  const root = createProject({ "agent.ts": AGENT });
  const file = path.join(root, "agent.ts");
  const { mtimeMs } = fs.statSync(file);
  expect(await injectFaults(root)).toContain("reported in the edited file: 4 of 4 (100%)");
  expect(fs.statSync(file).mtimeMs).toBe(mtimeMs);
});

test("names the faults that are not reported", async () => {
  const output = await injectFaults(createProject({ "agent.ts": `/* eslint-disable */ ${AGENT}` }));
  expect(output).toContain("missed ranking at agent.ts:7");
  expect(output).toContain("0 of 4 (0%)");
});
