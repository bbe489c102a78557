import { spawn } from "node:child_process";
import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { commitAll } from "../../packages/rules/test/support/project.ts";
import { USER_ENV } from "../support/run.ts";
import { createPinnedAgent, createRequest, createTool } from "../support/samples.ts";
import { FLAT_CONFIG, createHostedProject, MODULES } from "./hosts.ts";

interface Position {
  line: number;
  character: number;
}

interface TextEdit {
  range: { start: Position; end: Position };
  newText: string;
}

function applyEdit(text: string, { range, newText }: TextEdit): string {
  const getOffset = ({ line, character }: Position) =>
    text.split("\n", line).reduce((sum, { length }) => sum + length + 1, character);
  return text.slice(0, getOffset(range.start)) + newText + text.slice(getOffset(range.end));
}

/** Opens agent.js in the language server of VS Code's ESLint extension, over stdio. */
async function openEditor(root: string) {
  const rpc = createRequire(`${MODULES}/`)("vscode-jsonrpc/node");
  const server = spawn(path.join(MODULES, ".bin/vscode-eslint-language-server"), ["--stdio"], {
    cwd: root,
    env: USER_ENV,
  });
  const connection = rpc.createMessageConnection(server.stdout, server.stdin);
  onTestFinished(() => {
    connection.dispose();
    server.kill();
  });
  const workspaceFolder = { uri: pathToFileURL(root).href, name: "project" };
  connection.onRequest("workspace/configuration", () => [
    {
      validate: "on",
      run: "onType",
      workspaceFolder,
      nodePath: null,
      experimental: {},
      problems: {},
      rulesCustomizations: [],
      codeAction: { disableRuleComment: { enable: false }, showDocumentation: { enable: false } },
    },
  ]);
  connection.onRequest(() => null);
  connection.listen();
  await connection.sendRequest("initialize", {
    processId: process.pid,
    rootUri: workspaceFolder.uri,
    capabilities: {},
  });
  await connection.sendNotification("initialized", {});

  const uri = `${workspaceFolder.uri}/agent.js`;
  let [text, version] = [fs.readFileSync(path.join(root, "agent.js"), "utf8"), 1];
  await connection.sendNotification("textDocument/didOpen", {
    textDocument: { uri, languageId: "javascript", version, text },
  });

  const setBuffer = (changed: string) => {
    text = changed;
    const change = { textDocument: { uri, version: ++version }, contentChanges: [{ text }] };
    return connection.sendNotification("textDocument/didChange", change);
  };
  const getDiagnostics = async () =>
    (await connection.sendRequest("textDocument/diagnostic", { textDocument: { uri } })).items;

  /** Applies the first quick fix that is offered for a diagnostic, and returns the new buffer. */
  async function applyQuickFix(diagnostic: { range: unknown }): Promise<string> {
    const context = { diagnostics: [diagnostic], only: ["quickfix"] };
    const [action] = await connection.sendRequest("textDocument/codeAction", {
      textDocument: { uri },
      range: diagnostic.range,
      context,
    });
    connection.onRequest(
      "workspace/applyEdit",
      async ({ edit }: { edit: { documentChanges: { edits: TextEdit[] }[] } }) => {
        await setBuffer(applyEdit(text, edit.documentChanges[0]!.edits[0]!));
        return { applied: true };
      },
    );
    await connection.sendRequest("workspace/executeCommand", action.command);
    return text;
  }

  return { setBuffer, getDiagnostics, applyQuickFix };
}

test("an unsaved insertion gets a diagnostic on its name, and the quick fix appends it", async () => {
  const root = createHostedProject({
    "eslint.config.js": FLAT_CONFIG,
    "agent.js": createPinnedAgent("search", "book"),
  });
  commitAll(root);
  const editor = await openEditor(root);
  expect(await editor.getDiagnostics()).toEqual([]);

  await editor.setBuffer(createPinnedAgent("search", "compare", "book"));
  const diagnostics = await editor.getDiagnostics();
  const range = { start: { line: 2, character: 2 }, end: { line: 2, character: 11 } };
  expect(diagnostics).toMatchObject([{ code: "prompt-cache/append-only-tool-order", range }]);

  expect(await editor.applyQuickFix(diagnostics[0])).toContain('[\n  "search",\n  "book",\n  "compare",\n]');
  expect(await editor.getDiagnostics()).toEqual([]);
});

test("a saved violation that is fixed in the buffer loses its diagnostic", async () => {
  const createAgent = (description: string) => createRequest(`[${createTool("search", description)}]`);
  const editor = await openEditor(
    createHostedProject({ "eslint.config.js": FLAT_CONFIG, "agent.js": createAgent("`At ${Date.now()}`") }),
  );
  expect(await editor.getDiagnostics()).toMatchObject([{ code: "prompt-cache/no-volatile-definition" }]);
  await editor.setBuffer(createAgent('"Searches."'));
  expect(await editor.getDiagnostics()).toEqual([]);
});
