import { watchFetch } from "../packages/runtime/src/index.ts";
import type { Comparison } from "./table.ts";

const BODY_CHARACTERS = 500_000;
const ROUNDS = 300;
const WARM_UP_ROUNDS = 100;
const ENDPOINT = "https://api.example.test/v1/messages";
const REPLY = JSON.stringify({
  id: "msg_1",
  content: [],
  usage: { input_tokens: 9, cache_read_input_tokens: 120_000 },
});

/** Times `watchFetch` on a 500 KB agent request that is sent again and again, and on one that grows by a turn. */
export async function measureWatchFetch(): Promise<Record<"repeated" | "growing", Comparison>> {
  return { repeated: await measureOverhead(false), growing: await measureOverhead(true) };
}

/** What the watcher adds to a request, from the call to its report, against one `JSON.parse` of the body. */
async function measureOverhead(grows: boolean): Promise<Comparison> {
  const request = createAgentRequest();
  const stub = async (): Promise<Response> => new Response(REPLY, { headers: { "content-type": "application/json" } });
  let resolveReport = (): void => undefined;
  const watched = watchFetch({ fetch: stub, onReport: () => resolveReport() });

  const samples: Record<"plain" | "watched" | "parse", number>[] = [];
  for (let round = 0; round < WARM_UP_ROUNDS + ROUNDS; round++) {
    if (grows) request.messages.push({ role: round % 2 ? "user" : "assistant", content: `Short turn ${round}.` });
    // Through bytes, since the first reader of a fresh `JSON.stringify` result also pays to flatten it.
    const init = { method: "POST", body: Buffer.from(JSON.stringify(request)).toString() };
    samples.push({
      plain: await timeCall(async () => (await stub()).json()),
      watched: await timeCall(async () => {
        const report = new Promise<void>((resolve) => (resolveReport = resolve));
        await (await watched(ENDPOINT, init)).json();
        await report;
      }),
      parse: await timeCall(() => JSON.parse(init.body)),
    });
  }
  const warm = samples.slice(WARM_UP_ROUNDS);
  return { subject: warm.map(({ watched, plain }) => watched - plain), baseline: warm.map(({ parse }) => parse) };
}

async function timeCall(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Forty tools, a system prompt, and tool calls with their results up to the size. */
export function createAgentRequest(): { messages: object[] } {
  const createText = (seed: number, lines: number): string =>
    Array.from({ length: lines }, (_, line) => `const value${seed}_${line} = lookUp("key ${line}");`).join("\n");
  const tools = Array.from({ length: 40 }, (_, index) => ({
    name: `tool_${index}`,
    description: createText(index, 10),
    input_schema: {
      type: "object",
      properties: Object.fromEntries(
        ["path", "query", "limit"].map((key) => [key, { type: "string", description: key }]),
      ),
    },
  }));
  const messages: object[] = [{ role: "user", content: "Fix the failing test." }];
  const system = [{ type: "text", text: createText(0, 200), cache_control: { type: "ephemeral" } }];
  const request = { model: "claude-sonnet-5", max_tokens: 1024, tools, system, messages };
  for (let turn = 0; JSON.stringify(request).length < BODY_CHARACTERS; turn++) {
    const call = { type: "tool_use", id: `call_${turn}`, name: "tool_1", input: { path: `src/file${turn}.ts` } };
    messages.push(
      { role: "assistant", content: [{ type: "text", text: createText(turn, 3) }, call] },
      { role: "user", content: [{ type: "tool_result", tool_use_id: call.id, content: createText(turn, 80) }] },
    );
  }
  return request;
}
