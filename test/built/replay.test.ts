import { expect, test } from "vitest";
import { createProject } from "../../packages/rules/test/support/project.ts";
import { runCli } from "./hosts.ts";

test("the bundle loads its YAML parser for a cassette", async () => {
  const cassette = `interactions:
- request:
    uri: https://api.example.test/v1/messages
    body: '{"model":"claude-opus-5","messages":[{"role":"user","content":"Hi"}]}'
`;
  const { stdout, status } = await runCli(createProject({ "cassette.yaml": cassette }), "replay", "cassette.yaml");
  expect(stdout).toContain("1 turn under anthropic, claude-opus-5");
  expect(status).toBe(0);
});
