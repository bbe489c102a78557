import { AsyncLocalStorage } from "node:async_hooks";
import { fileURLToPath } from "node:url";
import { promiseHooks } from "node:v8";
import type { StackFrame } from "../protocol.ts";

type CallSite = NodeJS.CallSite;

/** How many frames are searched for application code when a promise is created. An SDK's entry point is that shallow. */
const PROMISE_FRAME_LIMIT = 12;
/** How many frames are searched when a request is sent, and how many application frames are retained. */
const REQUEST_FRAME_LIMIT = 64;
/** How many stacks a thread captures before its first model request. This bounds the cost to a thread that sends none. */
const INITIAL_CAPTURE_LIMIT = 5000;

const LIBRARY_FILE = /^node:|[\\/]node_modules[\\/]/;

/**
 * Finds the application code that caused a request. The stack at the time of the request does not have it, because
 * SDKs defer the request through promise subclasses, timers and streams. So the application's frames are captured
 * whenever it starts asynchronous work, and are carried along in the asynchronous context.
 */
export class CallStackTracker {
  readonly #storage = new AsyncLocalStorage<CallSite[]>();
  readonly #ownFile: string;
  #remainingCaptureCount = INITIAL_CAPTURE_LIMIT;
  #stopHook: (() => void) | undefined;

  constructor(ownFile: string) {
    this.#ownFile = ownFile;
    this.#startHook();
  }

  /** The application's call sites on the current stack and in the current context, most recent first. */
  getCallSites(): CallSite[] {
    // While the hook is stopped, the context holds frames of unrelated code.
    const inherited = this.#stopHook && this.#storage.getStore();
    const current = this.#capture(REQUEST_FRAME_LIMIT);
    // V8's asynchronous frames are the outermost callers, so they go last.
    const [awaiting, running] = [true, false].map((isAsync) => current.filter((site) => site.isAsync() === isAsync));
    return mergeCallSites(running, inherited, awaiting);
  }

  /** Lifts `INITIAL_CAPTURE_LIMIT`. */
  captureIndefinitely(): void {
    this.#remainingCaptureCount = Infinity;
    if (!this.#stopHook) this.#startHook();
  }

  #startHook(): void {
    this.#stopHook = promiseHooks.onInit((_promise, parent: Promise<unknown> | undefined) => {
      if (parent) return;
      if (--this.#remainingCaptureCount < 0) {
        this.#stopHook?.();
        this.#stopHook = undefined;
        return;
      }
      const running = this.#capture(PROMISE_FRAME_LIMIT).filter((site) => !site.isAsync());
      if (running.length > 0) this.#storage.enterWith(mergeCallSites(running, this.#storage.getStore()));
    }) as () => void;
  }

  #capture(frameLimit: number): CallSite[] {
    const { prepareStackTrace, stackTraceLimit } = Error;
    const holder: { stack?: unknown } = {};
    // `Reflect.set` does not throw under `--frozen-intrinsics`.
    Reflect.set(Error, "prepareStackTrace", (_error: Error, sites: CallSite[]) => sites);
    Reflect.set(Error, "stackTraceLimit", frameLimit);
    Error.captureStackTrace(holder, this.#capture);
    const { stack } = holder;
    Reflect.set(Error, "prepareStackTrace", prepareStackTrace);
    Reflect.set(Error, "stackTraceLimit", stackTraceLimit);
    return (Array.isArray(stack) ? (stack as CallSite[]) : []).filter((site) => {
      const file = site.getFileName();
      return file && file !== this.#ownFile && !LIBRARY_FILE.test(file);
    });
  }
}

const keys = new WeakMap<CallSite, string>();

function mergeCallSites(...lists: (CallSite[] | undefined)[]): CallSite[] {
  const byKey = new Map<string, CallSite>();
  for (const site of lists.flatMap((list) => list ?? [])) {
    const key = keys.get(site) ?? `${site.getPosition()} ${site.getFileName()}`;
    keys.set(site, key);
    if (byKey.size < REQUEST_FRAME_LIMIT && !byKey.has(key)) byKey.set(key, site);
  }
  return [...byKey.values()];
}

/** Formats `sites` with the program's own stack formatter, which applies the source maps of Vitest, Jest or tsx. */
export function toStackFrames(sites: CallSite[]): StackFrame[] {
  let text: unknown;
  try {
    text = Error.prepareStackTrace(new Error(), sites);
  } catch {
    // The formatter is missing or failed, so the frames stay unmapped.
  }
  const lines = typeof text === "string" ? text.split("\n") : sites.map((site) => `at ${String(site)}`);
  return lines.flatMap((line) => parseFrame(line.trim()) ?? []);
}

/** Parses `at name (file:line:column)` and `at file:line:column`. */
function parseFrame(text: string): StackFrame | undefined {
  if (!text.startsWith("at ")) return undefined;
  const location = text.endsWith(")") ? text.slice(text.indexOf(" (") + 2, -1) : text.replace(/^at (?:async )?/, "");
  const parts = location.split(":");
  const [line = NaN, column = NaN] = parts.splice(-2).map(Number);
  const file = parts.join(":");
  if (!(line > 0 && column >= 0)) return undefined;
  return { file: file.startsWith("file:") ? fileURLToPath(file) : file, line, column };
}
