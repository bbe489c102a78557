/** What every reply of the stub reports: 1,000 prompt tokens, of which 700 were read and 200 written. */
export const STUB_USAGE = { inputTokens: 1000, cacheReadTokens: 700, cacheWriteTokens: 200 };

const details = { cached_tokens: 700, cache_write_tokens: 200 };

/** A `fetch` that answers as Anthropic, OpenAI or Gemini would, and keeps the bodies that it was sent. */
export function createStubProvider(): { fetch: typeof fetch; bodies: string[] } {
  const bodies: string[] = [];
  const stub: typeof fetch = async (input, init) => {
    const request = new Request(input, init);
    const body = await request.text();
    const requestNumber = bodies.push(body);
    const { pathname } = new URL(request.url);
    const isStreaming = JSON.parse(body).stream === true || pathname.includes("stream");
    const reply = pathname.endsWith("/messages")
      ? createAnthropicReply(requestNumber)
      : pathname.endsWith("/completions")
        ? createChatReply(requestNumber)
        : pathname.endsWith("/responses")
          ? createResponsesReply(requestNumber)
          : createGeminiReply();
    return isStreaming ? createEventStream(reply.events) : Response.json(reply.whole);
  };
  return { fetch: stub, bodies };
}

interface Reply {
  whole: object;
  events: Record<string, unknown>[];
}

/** Seven bytes at a time, so that every key and number is cut somewhere. */
function createEventStream(events: Reply["events"]): Response {
  const text = events.map((event) => `${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`);
  const bytes = new TextEncoder().encode(text.join(""));
  const body = new ReadableStream({
    start(controller) {
      for (let index = 0; index < bytes.length; index += 7) controller.enqueue(bytes.slice(index, index + 7));
      controller.close();
    },
  });
  return new Response(body, { headers: { "content-type": "text/event-stream" } });
}

function createAnthropicReply(requestNumber: number): Reply {
  const usage = { input_tokens: 100, cache_read_input_tokens: 700, cache_creation_input_tokens: 200, output_tokens: 1 };
  const message = { id: `msg_${requestNumber}`, type: "message", role: "assistant", model: "claude", usage };
  return {
    whole: { ...message, content: [{ type: "text", text: "Héllo" }], stop_reason: "end_turn" },
    events: [
      { type: "message_start", message: { ...message, content: [] } },
      { type: "content_block_start", index: 0, content_block: { type: "text", text: "" } },
      { type: "content_block_delta", index: 0, delta: { type: "text_delta", text: "Héllo" } },
      { type: "content_block_stop", index: 0 },
      {
        type: "message_delta",
        delta: { stop_reason: "end_turn" },
        usage: { output_tokens: 2, cache_read_input_tokens: null },
      },
      { type: "message_stop" },
    ],
  };
}

function createChatReply(requestNumber: number): Reply {
  const usage = { prompt_tokens: 1000, completion_tokens: 2, total_tokens: 1002, prompt_tokens_details: details };
  const head = { id: `chatcmpl-${requestNumber}`, created: 1, model: "gpt" };
  const message = { role: "assistant", content: "Héllo" };
  return {
    whole: { ...head, choices: [{ index: 0, message, finish_reason: "stop" }], usage },
    events: [
      { ...head, choices: [{ index: 0, delta: message, finish_reason: "stop" }], usage: null },
      { ...head, choices: [], usage },
    ],
  };
}

function createResponsesReply(requestNumber: number): Reply {
  const usage = { input_tokens: 1000, output_tokens: 2, input_tokens_details: details };
  const content = [{ type: "output_text", text: "Héllo", annotations: [] }];
  const item = { type: "message", id: `item_${requestNumber}`, role: "assistant", status: "completed", content };
  const head = { id: `resp_${requestNumber}`, object: "response", created_at: 1, model: "gpt" };
  const response = { ...head, status: "completed", output: [item], usage };
  return {
    whole: response,
    events: [
      { type: "response.created", response: { ...head, output: [], usage: null } },
      { type: "response.output_item.added", output_index: 0, item: { ...item, content: [] } },
      { type: "response.output_text.delta", item_id: item.id, output_index: 0, content_index: 0, delta: "Héllo" },
      { type: "response.output_item.done", output_index: 0, item },
      { type: "response.completed", response },
    ],
  };
}

function createGeminiReply(): Reply {
  const whole = {
    candidates: [{ content: { role: "model", parts: [{ text: "Héllo" }] }, finishReason: "STOP" }],
    usageMetadata: { promptTokenCount: 1000, cachedContentTokenCount: 700 },
  };
  return { whole, events: [whole] };
}
