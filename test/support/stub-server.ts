import { once } from "node:events";
import http from "node:http";
import http2 from "node:http2";
import type { AddressInfo, Server } from "node:net";
import { text } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { onTestFinished } from "vitest";
import { createStubProvider } from "../../packages/runtime/test/stub-provider.ts";

const CONVERSE_REPLY = {
  output: { message: { role: "assistant", content: [{ text: "Héllo" }] } },
  stopReason: "end_turn",
  usage: { inputTokens: 100, cacheReadInputTokens: 700, cacheWriteInputTokens: 200 },
};

function createToolCallReply(serial: number) {
  const content = [{ type: "tool_use", id: `call_${serial}`, name: "research", input: {} }];
  return { type: "message", content, stop_reason: "tool_use", usage: { input_tokens: 1000, output_tokens: 1 } };
}

/** Serves the stub provider on loopback until the test ends. With `tls`, `STUB_HTTP2_URL` is an HTTPS URL. */
export async function startStubServer(tls?: { key: string; cert: string }) {
  const provider = createStubProvider();
  const requests: { url: string; headers: object; body: string }[] = [];
  async function respond(request, response) {
    const { url, headers } = request;
    const body = await text(request);
    requests.push({ url, headers, body });
    const reply = url.endsWith("/converse")
      ? Response.json(CONVERSE_REPLY)
      : url.startsWith("/tool-call/")
        ? Response.json(createToolCallReply(requests.length))
        : await provider.fetch(`http://127.0.0.1${url}`, { method: "POST", body });
    const bytes = await reply.bytes();
    const isCompressed = headers["accept-encoding"]?.includes("gzip");
    response.writeHead(200, {
      ...Object.fromEntries(reply.headers),
      ...(isCompressed && { "content-encoding": "gzip" }),
    });
    response.end(isCompressed ? gzipSync(bytes) : bytes);
  }
  const env = {
    STUB_URL: `http://${await listen(http.createServer(respond))}`,
    STUB_HTTP2_URL: tls
      ? `https://${await listen(http2.createSecureServer(tls, respond))}`
      : `http://${await listen(http2.createServer(respond))}`,
  };
  return { env, requests };
}

async function listen(server: Server): Promise<string> {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return `127.0.0.1:${(server.address() as AddressInfo).port}`;
}
