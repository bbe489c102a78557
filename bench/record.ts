import { execFile } from "node:child_process";
import { once } from "node:events";
import http from "node:http";
import type { AddressInfo } from "node:net";
import path from "node:path";
import { promisify } from "node:util";
import { computeMedian } from "./measure.ts";
import { printRow } from "./table.ts";

const CLIENT = path.join(import.meta.dirname, "record-client.js");
const CHUNK_COUNT = 500;

/** The limits are in milliseconds. A model takes seconds for either request. */
const WORKLOADS = {
  request: { title: "a 500 KB request through the Anthropic SDK", limit: 20 },
  stream: { title: `a reply of ${CHUNK_COUNT} chunks through the AI SDK's \`streamText\``, limit: 250 },
  start: { title: "the start of a Node process", limit: 50 },
};

/** Prints the CPU time that `record` adds to the recorded process, with a provider on loopback that answers at once. */
export async function printRecordRows(bin: string, runs: number): Promise<void> {
  const server = http.createServer(respond).listen(0, "127.0.0.1");
  await once(server, "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  for (const [workload, { title, limit }] of Object.entries(WORKLOADS)) {
    const measure = async (...prefix: string[]): Promise<number> => {
      const { stdout, stderr } = await promisify(execFile)(process.execPath, [...prefix, CLIENT, workload, url]);
      if (prefix.length > 0 && workload !== "start" && !stderr.includes("no breaks")) throw new Error(stderr);
      return Number(stdout);
    };
    const plain: number[] = [];
    const recorded: number[] = [];
    for (let round = 0; round < runs; round++) {
      plain.push(await measure());
      recorded.push(await measure(bin, "record", "--", process.execPath));
    }
    const added = computeMedian(recorded) - computeMedian(plain);
    const times = `${computeMedian(recorded).toFixed(1)} ms against ${computeMedian(plain).toFixed(1)} ms`;
    printRow({
      label: `CPU time that \`record\` adds to ${title}`,
      result: `${added.toFixed(1)} ms`,
      requirement: { text: `${limit} ms`, isMet: added <= limit },
      times,
    });
  }
  server.close();
}

function respond(request: http.IncomingMessage, response: http.ServerResponse): void {
  request.resume().on("end", () => {
    if (request.url?.endsWith("/messages")) {
      response.setHeader("content-type", "application/json");
      response.end(JSON.stringify({ content: [], usage: { input_tokens: 9, cache_read_input_tokens: 120_000 } }));
      return;
    }
    const createEvent = (choice: object): string =>
      `data: ${JSON.stringify({ choices: [{ index: 0, ...choice }] })}\n\n`;
    response.setHeader("content-type", "text/event-stream");
    for (let count = 0; count < CHUNK_COUNT; count++) response.write(createEvent({ delta: { content: "word " } }));
    response.end(createEvent({ delta: {}, finish_reason: "stop" }));
  });
}
