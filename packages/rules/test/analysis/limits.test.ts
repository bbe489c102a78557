import { expect, test } from "vitest";
import { analyzeDirectory } from "../support/analyze.ts";
import { createProject } from "../support/project.ts";

const createAgent = (serverCount) => `
  export async function getTools(clients): Promise<Tool[]> {
    return [${Array.from({ length: serverCount }, (_, index) => `...(await clients[${index}].listTools()).tools`).join()}];
  }
  export const reply = async (client, clients, messages) =>
    client.messages.create({ model: "m", messages, tools: await getTools(clients) });`;

test("a value with more sources than are kept is named as a limit", () => {
  expect(analyzeDirectory(createProject({ "agent.ts": createAgent(250) })).notices).toEqual([]);
  const { notices } = analyzeDirectory(createProject({ "agent.ts": createAgent(310) }));
  expect(JSON.stringify(notices)).toContain("more than 300 sources");
});
