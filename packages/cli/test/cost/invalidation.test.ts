import { describe, expect, test } from "vitest";
import {
  createMarkedBlocks,
  createMessages,
  createRequest,
  createText,
  createTool,
  MARKER,
  runCommand,
  runJson,
} from "./support.ts";

/** 1,100 tokens of tools, 2,000 of system prompt and 500 of messages, each with a breakpoint. */
const CLAUDE = createRequest({
  tools: [{ ...createTool("a", 1100), ...MARKER }],
  system: createMarkedBlocks(createText(2000)),
});
const IMAGE = { type: "image", source: { type: "url", url: "https://example.test/a.png" } };
const appendBlock = (block: object) => ({
  messages: [...CLAUDE.messages, { role: "assistant", content: "ok" }, { role: "user", content: [block] }],
});
const appendTool = (tool: object) => ({ tools: [...CLAUDE.tools, tool] });

describe("Claude", () => {
  test.each<[string, object, number]>([
    ["the default effort", { output_config: { effort: "high" } }, 0],
    ["another effort", { output_config: { effort: "medium" } }, 500],
    ["the first image", appendBlock(IMAGE), 500],
    ["an image in a tool result", appendBlock({ type: "tool_result", content: [IMAGE] }), 500],
    ["citations", appendBlock({ type: "document", citations: { enabled: true } }), 2500],
    ["speed", { speed: "fast" }, 2500],
    ["web search", { tools: [{ type: "web_search_20260209", name: "web_search" }, ...CLAUDE.tools] }, 2500],
    ["an output format", { output_config: { format: { type: "json_schema", schema: {} } } }, 3600],
    ["a deferred toolset", appendTool({ type: "mcp_toolset", default_config: { defer_loading: true } }), 0],
    ["a loaded toolset", appendTool({ type: "mcp_toolset", mcp_server_name: "docs" }), 2500],
    ["OpenAI's settings", { service_tier: "standard_only", prompt_cache_key: "k" }, 0],
    ["dropping the last marker", { messages: createMessages(createText(500)) }, 500],
  ])("loses to %s", async (_, fields, lostTokens) => {
    const diff = await runJson("diff", CLAUDE, { ...CLAUDE, ...fields });
    expect(diff).toMatchObject({ status: lostTokens > 0 ? 1 : 0, lostTokens, unknownFields: [] });
  });

  test("has a default effort for each model", async () => {
    const before = { ...CLAUDE, model: "claude-opus-5-6" };
    expect((await runJson("diff", before, { ...before, output_config: { effort: "medium" } })).lostTokens).toBe(0);
    expect((await runJson("diff", before, { ...before, output_config: { effort: "high" } })).lostTokens).toBe(500);
  });

  test("has the same rules behind a gateway and on Bedrock", async () => {
    const gateway = {
      model: "anthropic/claude-opus-5",
      messages: [{ role: "system", content: createText(2000) }, ...createMessages("Hi")],
      ...MARKER,
    };
    expect(await runJson("diff", gateway, { ...gateway, tool_choice: "none" })).toMatchObject({
      status: 1,
      cause: "setting-changed",
    });
    expect((await runJson("diff", gateway, { ...gateway, tool_choice: "auto" })).status).toBe(0);

    const content = [{ text: createText(2000) }, { cachePoint: { type: "default" } }];
    const bedrock = { modelId: "us.anthropic.claude-opus-5", messages: createMessages(content) };
    const diff = await runJson("diff", bedrock, {
      ...bedrock,
      additionalModelRequestFields: { output_config: { effort: "low" } },
    });
    expect(diff).toMatchObject({ status: 1, path: "additionalModelRequestFields.output_config.effort" });
  });

  test("rejects a 5-minute breakpoint before a 1-hour one", async () => {
    const { warnings } = await runJson("map", {
      ...CLAUDE,
      messages: createMessages("Hi"),
      cache_control: { type: "ephemeral", ttl: "1h" },
    });
    expect(warnings).toEqual([expect.stringContaining("precedes a 1-hour one")]);
  });
});

describe("GPT-5.6", () => {
  const deferred = { type: "function", name: "late", description: "Late.", parameters: {}, defer_loading: true };
  const createNamespace = (member: object) => ({ type: "namespace", name: "crm", tools: [member] });
  const question = { type: "input_text", text: createText(2000) };
  const marked = { ...question, prompt_cache_breakpoint: { mode: "explicit" } };
  const before = { model: "gpt-5.6", tools: [deferred, createNamespace(deferred)], input: createMessages([question]) };
  const explicit = { prompt_cache_options: { mode: "explicit" } };

  test.each<[string, object, string | null]>([
    ["a cache key", { prompt_cache_key: "k" }, "setting-changed"],
    ["a service tier", { service_tier: "priority" }, "setting-changed"],
    ["the default service tier", { service_tier: "auto" }, null],
    ["a tool choice", { tool_choice: "none" }, null],
    [
      "a deferred tool's description",
      { tools: before.tools.with(0, { ...deferred, description: "New." }) },
      "prefix-changed",
    ],
    [
      "a deferred tool's schema",
      { tools: before.tools.with(0, { ...deferred, parameters: { type: "object" } }) },
      null,
    ],
    ["a namespace's deferred member", { tools: [deferred, createNamespace({ ...deferred, name: "other" })] }, null],
    ["extending the last message", { input: createMessages([question, question]) }, "no-breakpoint"],
    ["explicit mode", { ...explicit, input: createMessages([question], "ok", [marked]) }, "no-breakpoint"],
    ["explicit mode with a marker on the entry", { ...explicit, input: createMessages([marked], "ok", "More") }, null],
  ])("with %s", async (_, fields, cause) => {
    expect(await runJson("diff", before, { ...before, ...fields })).toMatchObject({ status: cause ? 1 : 0, cause });
  });

  test("keeps a developer message through previous_response_id, but not instructions", async () => {
    const next = { model: "gpt-5.6", previous_response_id: "r", input: "More" };
    const input = [{ role: "developer", content: createText(2000) }, ...createMessages("Hi")];
    expect((await runJson("diff", { model: "gpt-5.6", input }, next)).status).toBe(0);
    expect(
      (await runJson("diff", { model: "gpt-5.6", instructions: createText(2000), input: "Hi" }, next)).status,
    ).toBe(1);
  });
});

test("Gemini loses everything to another cached content", async () => {
  const createBody = (cached_content: string) => ({
    model: "gemini-3.5-flash",
    input: createText(5000),
    cached_content,
  });
  expect(await runJson("diff", createBody("a"), createBody("b"))).toMatchObject({
    lostTokens: 5000,
    path: "cached_content",
  });
});

test("an unknown field that changed is reported as unknown, without its value", async () => {
  const args = [CLAUDE, { ...CLAUDE, frobnicate: "secret", temperature: 1 }];
  expect(await runJson("diff", ...args)).toMatchObject({
    kind: "unknown",
    path: "frobnicate",
    unknownFields: ["frobnicate"],
  });
  const { output } = await runCommand("diff", ...args);
  expect(output).toMatch(/^The effect on the cache is unknown[^]*unknown effect on the cache: frobnicate\./);
  expect(output).not.toMatch(/the same|secret/);
});

describe("under a forward match", () => {
  const createBody = (system: string, question = "Hi") => ({
    model: "gpt-5",
    messages: [{ role: "system", content: system }, ...createMessages(question)],
  });

  test.each([
    [1100, 1024],
    [3900, 3840],
  ])("text that differs after %d tokens keeps %d", async (sharedTokens, keptTokens) => {
    const bodies = ["Monday", "Mayday"].map((day) =>
      createBody(`${createText(sharedTokens)} ${day}${createText(3999 - sharedTokens)}`),
    );
    expect(await runJson("diff", ...bodies)).toMatchObject({
      keptTokens,
      editedTokens: 4000 - keptTokens,
      collateralTokens: 1,
    });
    expect((await runJson("diff", ...bodies, "--provider", "prefix")).keptTokens).toBe(sharedTokens);
    expect((await runJson("map", ...bodies)).varies).toMatchObject({
      ceilingTokens: sharedTokens,
      reusedTokens: keptTokens,
    });
    expect((await runJson("replay", bodies)).asSent.readTokens).toBe(keptTokens);
  });

  test("extending the last text loses nothing", async () => {
    const bodies = [createBody(createText(2000), "Hi"), createBody(createText(2000), "Hi there")];
    expect(await runJson("diff", ...bodies)).toMatchObject({ status: 0, keptTokens: 2001 });
    expect((await runJson("replay", bodies)).asSent.readTokens).toBe(2001);
  });
});

describe("the changed text", () => {
  const diffSystems = (before: string, after: string, ...flags: string[]) =>
    runCommand("diff", createRequest({ system: before }), createRequest({ system: after }), ...flags);

  test("is shown with its context", async () => {
    const [before, after] = ["09:00", "09:05"].map((time) => `${createText(900)}\nIt is ${time}.${createText(900)}`);
    expect((await diffSystems(before!, after!)).output).toContain(
      [
        "  - … flat flat flat flat flat\\nIt is 09:00. flat flat flat flat flat flat flat…",
        "  + … flat flat flat flat flat\\nIt is 09:05. flat flat flat flat flat flat flat…",
      ].join("\n"),
    );
  });

  test("shows invisible characters, and cannot close its Markdown block", async () => {
    const { output } = await diffSystems("a b", "a\u200Bb\n```\n# c", "--format", "markdown");
    expect(output).toContain("```diff\n- a b\n+ a\\u200bb\\n```\\n# c\n```");
  });

  test.each([
    [{ tools: ["b", "a", "c"].map((name) => createTool(name)) }, "a, b, c", "b, a, c"],
    [{ tool_choice: { type: "any" } }, null, '{"type":"any"}'],
  ])("of %j", async (fields, before, after) => {
    expect((await runJson("diff", createRequest(), createRequest(fields))).excerpt).toEqual({ before, after });
  });
});
