import { expect, vi } from "vitest";
import { watchFetch, type CacheReport, type WatchOptions } from "../src/index.ts";
import type { TestRequest } from "./clients.ts";
import { createStubProvider } from "./stub-provider.ts";

export const ENDPOINT = "https://api.example.test/v1/messages";
export const [find, book] = [
  { name: "find_flat", description: "Finds flats." },
  { name: "book_viewing", description: "Books a viewing." },
];
export const BASE_REQUEST: TestRequest = { tools: [find, book], system: "You let flats.", turns: ["Hi"] };

export function createWatcher(options: WatchOptions = {}) {
  const stub = createStubProvider();
  const reports: CacheReport[] = [];
  const errors: unknown[] = [];
  const fetch = watchFetch({
    fetch: stub.fetch,
    onReport: (report) => reports.push(report),
    onError: (error) => errors.push(error),
    ...options,
  });
  const waitForReports = async (count: number) => {
    await vi.waitFor(() => expect(reports).toHaveLength(count), { interval: 1 });
    return reports;
  };
  /** Sends a body and waits for its report. */
  const send = async (body: object, url = ENDPOINT) => {
    const count = reports.length + 1;
    await fetch(url, { method: "POST", body: JSON.stringify(body) });
    return (await waitForReports(count)).at(-1)!;
  };
  return { fetch, bodies: stub.bodies, reports, errors, waitForReports, send };
}

export const createChat = (...turns: string[]) => ({
  model: "claude-sonnet-5",
  messages: turns.map((content, index) => ({ role: index % 2 ? "assistant" : "user", content })),
});
export const POST = { method: "POST", body: JSON.stringify(createChat("Hi")) };
