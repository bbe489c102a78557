import { expect, test } from "vitest";
import { createRequest, runCommand, runJson, saveCapture, saveLines, createMessages } from "./support.ts";

const bodies = [
  createRequest({ system: 'Пишите "кратко" {[\\' }),
  createRequest({ messages: createMessages("Hi") }),
  createRequest(),
];
const lines = bodies.map((body) => JSON.stringify(body));
const pretty = bodies.map((body) => JSON.stringify(body, null, 2));

test.each([
  ["a BOM", `\uFEFF${lines.join("\n")}`],
  ["files with a BOM, joined", lines.map((line) => `\uFEFF${line}\n`).join("")],
  ["CRLF", `${lines.join("\r\n")}\r\n`],
  ["blank lines", `\n\n${lines.join("\n \t\n\n")}\n\n`],
  ["no line ends", lines.join("")],
  ["pretty-printing", pretty.join("\n")],
  ["pretty-printing with no indent, and CRLF", pretty.join("\n").replace(/\n */g, "\r\n")],
  ["an array", JSON.stringify(bodies, null, "\t")],
])("a capture with %s reads the same", async (_, text) => {
  expect(await runJson("map", saveCapture(text))).toEqual(await runJson("map", saveLines(bodies)));
  expect((await runJson("replay", saveCapture(text))).asSent).toEqual(
    (await runJson("replay", saveLines(bodies))).asSent,
  );
});

test.each<[string, string | Buffer, string]>([
  ["truncated at its end", `${lines[0]}\n\n${lines[1]!.slice(0, 99)}`, ":3: the JSON of this request never closes"],
  [
    "truncated in a string mid-file",
    `${lines[0]}\n${lines[1]!.slice(0, 15)}\n${lines[2]}\n`,
    ":2: the JSON of this request never",
  ],
  [
    "truncated between values mid-file",
    `${lines[0]}\n{"model":"m",\n${lines[2]}\n`,
    ":2: the JSON of this request never",
  ],
  [
    "pretty and truncated",
    pretty[0]!.split("\n").slice(0, 6).join("\n"),
    ":6: the JSON of the request that starts on line 1",
  ],
  ["truncated in a character", Buffer.from(`${lines[1]}\n{"system":"П`).subarray(0, -1), ":2: this is not UTF-8"],
  ["in UTF-16", Buffer.from(`\uFEFF${lines[0]}`, "utf16le"), ":1: this is not UTF-8"],
  [
    "with a syntax error",
    `${lines[0]}\n{\n"model": "m",\n"messages": [nope]\n}`,
    ':4: this is not valid JSON, at "nope]"',
  ],
  ["with a line of log", `${lines[0]}\nPOST /v1/messages\n`, ':2: this is not valid JSON, at "POST /v1/mes"'],
  ["that is empty", "\n", ":1: the file holds no request"],
  ["of other JSON", `${lines[0]}\n{"name":"pkg"}`, ":2: this JSON is not a model request"],
  ["stringified twice", JSON.stringify(lines[0]), ":1: this JSON is not a model request. It seems to be a body that"],
  ["of null", "null", ":1: this JSON is not a model request"],
  ["of messages with no role", '{"messages":["Hi"]}', ":1: this JSON is not a model request"],
  [
    "of a response",
    '{"model":"m","content":[],"usage":{}}',
    ":1: this JSON is not a model request. It looks like a response",
  ],
  [
    "nested too deeply",
    `{"messages":[],"tools":${"[".repeat(5000)}${"]".repeat(5000)}}`,
    ":1: this JSON is nested more",
  ],
])("a capture %s is rejected with its file and line", async (_, text, message) => {
  const file = saveCapture(text);
  await expect(runCommand("replay", file)).rejects.toThrow(file + message);
});

test("a missing file is named", async () => {
  await expect(runCommand("map", "missing.json")).rejects.toThrow("missing.json: cannot be read");
});

test("diff takes one request of several by its line", async () => {
  const file = saveLines(bodies);
  expect(await runJson("diff", `${file}:3`, `${file}:1`)).toMatchObject({ section: "system", kind: "edited" });
  await expect(runCommand("diff", file, `${file}:1`)).rejects.toThrow(`${file}:2: a second request starts here`);
  await expect(runCommand("diff", `${file}:1`, `${file}:9`)).rejects.toThrow(`${file}:9: no request starts here`);
  await expect(runCommand("diff", [createRequest(), createRequest()], `${file}:1`)).rejects.toThrow(
    /#2: a second request starts here. Select one, as in .*#1/,
  );
});
