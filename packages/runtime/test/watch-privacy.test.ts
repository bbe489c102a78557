import { describe, expect, test, vi } from "vitest";
import { ConversationTracker, createCapture, readPrefix } from "../src/internal.ts";
import { API_KEY, CLIENTS } from "./clients.ts";
import { BASE_REQUEST, createChat, createWatcher, ENDPOINT, POST } from "./watcher.ts";

describe("privacy", () => {
  test("a report holds no prompt text, header or key", async () => {
    const { fetch, waitForReports } = createWatcher();
    await CLIENTS.Anthropic!(fetch, { ...BASE_REQUEST, system: "secret one" });
    await CLIENTS.Anthropic!(fetch, { ...BASE_REQUEST, system: "secret two", turns: ["Hi", "Hello", "More"] });
    await fetch(`${ENDPOINT}?key=${API_KEY}`, POST);
    const reports = await waitForReports(3);
    expect(reports[1]!.change).toMatchObject({ section: "system", kind: "edited" });
    expect(JSON.stringify(reports)).not.toMatch(new RegExp(`secret|Finds flats|${API_KEY}`));
  });

  test("a change's path stops at the block, short of the keys in a call's arguments", async () => {
    const { send } = createWatcher();
    const createCall = (role: string) => {
      const call = { type: "tool_use", id: "1", name: "invite", input: { "ann@example.com": role } };
      return { ...createChat(), messages: [...createChat("Hi").messages, { role: "assistant", content: [call] }] };
    };
    await send(createCall("guest"));
    expect((await send(createCall("owner"))).change).toMatchObject({ kind: "edited", path: "messages[1].content[0]" });
  });

  test("a body that is not JSON is not quoted in an error", async () => {
    const { fetch, send, errors } = createWatcher({ fetch: async () => Response.json({}) });
    await fetch(ENDPOINT, { method: "POST", body: `{"password": ${API_KEY}}` });
    await send(createChat("Hi"));
    expect(errors).toEqual([]);
  });

  test("a capture of a provider's SDK is the body as sent, without credentials", async () => {
    const captures: string[] = [];
    const { fetch, bodies, send } = createWatcher({ onCapture: (body) => captures.push(body) });
    await CLIENTS.Anthropic!(fetch, BASE_REQUEST);
    await vi.waitFor(() => expect(captures).toEqual(bodies));

    const url = `https://user:${API_KEY}@mcp.example.test/sse?key=${API_KEY}`;
    await send({
      ...createChat("Hi"),
      api_key: API_KEY,
      mcp_servers: [{ name: "docs", url, authorization_token: API_KEY }],
      tools: [{ type: "mcp", server_url: url, authorization: API_KEY, headers: { "x-key": API_KEY } }],
    });
    expect(captures[1]).toContain('{"name":"docs","url":"https://mcp.example.test"}');
    expect(captures[1]).not.toContain(API_KEY);
  });

  test("a capture drops the credentials deep in hosted tools, and keeps parameters of the same names", async () => {
    const captures: string[] = [];
    const { send } = createWatcher({ onCapture: (body) => captures.push(body) });
    const parameters = { type: "object", properties: { headers: { type: "object" }, api_key: { type: "string" } } };
    const transport = { url: `https://mcp.example.test/?key=${API_KEY}`, headers: { "x-key": API_KEY } };
    await send({
      contents: [{ role: "user", parts: [{ text: "Hi" }] }],
      tools: [
        { functionDeclarations: [{ name: "call", parameters }] },
        { mcpServers: [{ name: "docs", streamableHttpTransport: transport }] },
        { googleMaps: { authConfig: { apiKey: API_KEY } } },
        { exaAiSearch: { apiKey: API_KEY } },
      ],
    });
    const network_policy = { domain_secrets: [{ domain: "example.test", name: "KEY", value: API_KEY }] };
    await send({
      model: "gpt-5",
      input: [{ type: "tool_search_output", tools: [{ type: "mcp", authorization: API_KEY }] }],
      tools: [{ type: "shell", environment: { network_policy } }],
    });
    expect(captures).toHaveLength(2);
    expect(captures[0]).toContain(JSON.stringify(parameters));
    expect(captures.join()).not.toContain(API_KEY);
  });
});

test.each<[string, object]>([
  ["an AWS key", { aws_secret_access_key: API_KEY }],
  ["a fallback's key", { fallbacks: [{ model: "gpt-5", api_key: API_KEY }] }],
  ["a provider's own key", { providerOptions: { gateway: { byok: { anthropic: [{ apiKey: API_KEY }] } } } }],
  ["a field of no known API", { frobnicator: API_KEY }],
  ["metadata", { metadata: { token: API_KEY }, user: API_KEY }],
  ["an unknown field of a known object", { additionalModelRequestFields: { key: API_KEY }, text: { key: API_KEY } }],
  ["a cache salt", { cache_salt: API_KEY }],
  ["an MCP server's path", { mcp_servers: [{ name: "a", url: `https://mcp.example.test/${API_KEY}/sse` }] }],
  ["a URL that does not parse", { tools: [{ type: "mcp", server_url: `mcp.example.test/${API_KEY}` }] }],
  ["an unknown field of a hosted tool", { tools: [{ type: "mcp", passphrase: API_KEY, args: [API_KEY] }] }],
  ["a hosted tool's parameters", { tools: [{ type: "azure_search", parameters: { key: API_KEY } }] }],
  ["a header with an allow-listed name", { tools: [{ type: "mcp", headers: { name: API_KEY } }] }],
])("a capture drops %s", (_, fields) => {
  const capture = createCapture({ ...createChat("Hi"), ...fields });
  expect(capture).not.toContain(API_KEY);
  expect(JSON.parse(capture)).toMatchObject(createChat("Hi"));
});

test.each([
  { ...createChat("Hi"), tool_choice: { type: "any" }, speed: "fast", output_config: { effort: "low" } },
  {
    model: "gpt-5.6",
    input: "Hi",
    prompt_cache_key: "k",
    prompt_cache_options: { mode: "explicit" },
    text: { format: { type: "json_object" } },
    tools: [
      { type: "custom", name: "a", format: { type: "grammar", syntax: "regex", definition: "a+" } },
      { type: "namespace", name: "b", tools: [{ type: "function", name: "c", parameters: { enum: ["x"] } }] },
    ],
  },
  {
    messages: [{ role: "user", content: [{ text: "Hi" }] }],
    toolConfig: {
      tools: [
        { toolSpec: { name: "a", inputSchema: { json: { title: "A" } } } },
        { cachePoint: { type: "default", ttl: "1h" } },
      ],
    },
    additionalModelRequestFields: { thinking: { type: "adaptive" } },
  },
])("a capture has the prefix of its request (%#)", (body) => {
  expect(readPrefix(JSON.parse(createCapture(body)))).toEqual(readPrefix(body));
});

test("an excerpt has no credential of a hosted tool", () => {
  const tracker = new ConversationTracker({ conversation: () => "one" });
  const [, result] = [1, 2].map((version) => {
    const tools = [{ type: "mcp", server_label: "docs", server_url: `https://mcp.example.test/${API_KEY}${version}` }];
    return tracker.track({ body: JSON.stringify({ model: "gpt-5", input: "Hi", tools }) })!.complete({ status: 200 });
  });
  expect(result!.prefixBreak).toMatchObject({
    change: { path: "tools[0].server_url" },
    excerpt: { after: "(redacted)" },
  });
});
