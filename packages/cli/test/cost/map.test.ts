import { layOutSegments, type MapRow } from "@prompt-cache/cost";
import { expect, test } from "vitest";
import { renderSegmentTable } from "../../src/cost/segment-table.ts";
import {
  createMarkedBlocks,
  MARKER,
  createRequest,
  runCommand,
  runJson,
  createTool,
  createMessages,
  createText,
} from "./support.ts";

test("lays a request out in prefix order, with its breakpoints and what an edit loses", async () => {
  const body = createRequest({
    tools: [{ ...createTool("a"), ...MARKER }, createTool("b")],
    system: createMarkedBlocks(createText(2000)),
  });
  expect((await runCommand("map", body)).output).toMatchInlineSnapshot(`
    "Prefix order under anthropic, claude-sonnet-5

    Offset  Tokens  Edit loses  Segment
         0     100       2,700  tools[0] a  ◆ breakpoint, too short
       100     100       2,700  tools[1] b
       200   2,000       2,700  system[0]  ◆ breakpoint
     2,200     500         500  messages[0].content[0] user  ◆ breakpoint

    Total: about 2,700 tokens, of which 2,700 are cached.

    Warning: The prefix marked at tools[0] has about 100 tokens, under the cacheable minimum of 1,024, so it is not cached.
    Token counts are estimates (o200k_base)."
  `);
});

test("marks the first segment that varies among users, and the ceiling on reuse", async () => {
  const createUserRequest = (user: string, question: string) =>
    createRequest({
      system: [{ type: "text", text: createText(2000) }, ...createMarkedBlocks(`For ${user}`)],
      messages: createMessages(question),
    });
  const users = [createUserRequest("Ann", "Hi"), createUserRequest("Ann", "Hello"), createUserRequest("Bob", "Hi")];
  expect((await runJson("map", ...users)).varies).toMatchObject({ row: 4, ceilingTokens: 2300, reusedTokens: 0 });
  expect((await runCommand("map", ...users)).output).toMatch(
    /system\[1\].*first to vary[^]*ceiling on all reuse is 2,300/,
  );
  expect((await runCommand("map", createRequest(), createRequest())).output).toContain("Nothing varies");
});

test("takes the minimum from the model, or from a flag", async () => {
  const getWarnings = async (...flags: string[]) => (await runJson("map", createRequest(), ...flags)).warnings;
  expect(await getWarnings()).toEqual([]);
  expect(await getWarnings("--model", "claude-haiku-4-5")).toEqual([expect.stringContaining("minimum of 4,096")]);
  expect(await getWarnings("--min-tokens", "3000")).toEqual([expect.stringContaining("minimum of 3,000")]);
});

test("warns of a fifth breakpoint, and notes a model that it does not know", async () => {
  const body = createRequest({
    model: "claude-next",
    messages: createMessages(...Array(5).fill(createMarkedBlocks("Hi"))),
  });
  expect(await runJson("map", body)).toMatchObject({
    warnings: ["The request has 5 breakpoints, and anthropic takes 4."],
    notes: [expect.stringContaining("no row for this model")],
  });
});

test("counts an image at a flat rate, no signature, and a special token as text", async () => {
  const base64 = "iVBORw0K".repeat(20_000);
  const image = { type: "image", source: { type: "base64", data: base64 } };
  const content = [
    image,
    { type: "tool_result", content: [{ type: "text", text: createText(10) }, image] },
    { type: "thinking", thinking: "Hm", signature: base64 },
    { type: "text", text: "<|endoftext|>" },
  ];
  const { rows, notes } = await runJson("map", { model: "claude-opus-5", messages: createMessages(content) });
  expect(rows.map((row: MapRow) => row.tokens)).toEqual([1500, 1510, 9, 7]);
  expect(notes).toEqual([expect.stringContaining("1,500")]);
});

test.each<[string, object, number]>([
  ["a Uint8Array", { image: { format: "png", source: { bytes: new Uint8Array(9000) } } }, 1],
  ["a Buffer", { document: { format: "pdf", source: { bytes: Buffer.alloc(9000) } } }, 1],
  ["a file's id", { type: "document", source: { type: "file", file_id: "file_1" } }, 1],
  ["a file's URI", { fileData: { fileUri: "gs://flats/plan.pdf" } }, 1],
  ["redacted thinking", { type: "redacted_thinking", data: "iVBORw0K".repeat(99) }, 0],
  ["redacted reasoning", { reasoningContent: { redactedContent: new Uint8Array(9000) } }, 0],
])("does not count %s as text", async (_, block, files) => {
  const { totalTokens } = await runJson("map", { model: "claude-opus-5", messages: createMessages([block]) });
  expect(totalTokens - files * 1500).toBeGreaterThanOrEqual(0);
  expect(totalTokens - files * 1500).toBeLessThan(20);
});

test("reads Gemini's contents when they are a string", async () => {
  expect(await runJson("map", { model: "gemini-2.5-flash", contents: createText(7) })).toMatchObject({
    totalTokens: 7,
  });
});

test("reads the parameters of Gemini's SDK as it reads the body", async () => {
  const config = { systemInstruction: createText(20), tools: [{ functionDeclarations: [{ name: "a" }] }] };
  const { rows } = await runJson("map", { contents: [{ parts: [{ text: "Hi" }] }], config });
  expect(rows.map((row: MapRow) => row.name)).toEqual(["a", "system", "user"]);
});

test("draws any list of segments with bars", () => {
  const segments = [
    { label: "first", tokens: 600 },
    { label: "tiny", tokens: 1 },
    { label: "third", tokens: 599 },
  ];
  expect(renderSegmentTable(layOutSegments(segments, 1200), { totalTokens: 2400, bars: true })).toMatchInlineSnapshot(`
    "Offset  Tokens  Edit loses  █ segment ░ lost          Segment
         0     600       2,400  ██████░░░░░░░░░░░░░░░░░░  first
       600       1       1,800  ······█░░░░░░░░░░░░░░░░░  tiny
       601     599       1,799  ······██████░░░░░░░░░░░░  third"
  `);
});
