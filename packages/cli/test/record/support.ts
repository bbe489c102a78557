import { createRequire } from "node:module";
import path from "node:path";
import { getCallSites } from "node:util";
import { ConversationTracker, findBreak } from "@prompt-cache/cost";
import { createProject, type Files } from "../../../rules/test/support/project.ts";
import { BreakLocator } from "../../src/record/locate/locate-break.ts";

const MAX_TURN_COUNT = 8;

/**
 * Runs the `chat(client, turn, history)` of `app.ts` for a few turns, and locates the first break.
 */
export async function locateFirstBreak(files: Files) {
  const root = createProject({ "package.json": '{ "type": "module" }', ...files });
  const tracker = new ConversationTracker();
  const breaks = [];
  const create = (request) => {
    const frames = getCallSites(30, { sourceMap: false })
      .map(({ scriptName, lineNumber, columnNumber }) => ({
        file: scriptName.replace("file://", ""),
        line: lineNumber,
        column: columnNumber,
      }))
      .filter(({ file }) => file.startsWith(root));
    const body = JSON.stringify({ model: "claude-sonnet-5", ...request });
    const found = findBreak(tracker.track({ body })!.complete({ status: 200 }));
    if (found) breaks.push({ found, frames });
  };
  const { chat } = createRequire(import.meta.url)(path.join(root, "app.ts"));
  const history = [];
  for (let turn = 1; turn <= MAX_TURN_COUNT && breaks.length === 0; turn++) {
    history.push({ role: "user", content: `Question number ${turn}` });
    await chat({ messages: { create } }, turn, history);
    history.push({ role: "assistant", content: `Answer number ${turn}` });
  }
  if (!breaks[0]) throw new Error("The program has no break.");
  return { root, ...new BreakLocator().locate(breaks[0].found, breaks[0].frames) };
}

/** An `app.ts` that starts with `declarations`, and whose `chat` runs `statements` and then sends `fields`. */
export function createApp(fields: string, declarations = "", statements = ""): string {
  return `${declarations}
    export async function chat(client, turn, history) {
      ${statements}
      await client.messages.create({
        ${fields},
        ${fields.includes("messages") ? "" : "messages: history,"}
      });
    }`;
}
