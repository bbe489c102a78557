// How the preload, in each thread of the recorded command, reports to the `record` process. Each event is one file:
// a synchronous write, unlike one to a socket, survives `process.exit()` and the termination of a worker.
import type { ResponseSummary } from "../../../runtime/src/internal.ts";

/** The environment variable that holds the `Session` as JSON. */
export const SESSION_VARIABLE = "PROMPT_CACHE_RECORD";

/** The extension of a complete event file. File names sort in the order of the events. */
export const EVENT_EXTENSION = ".event";

export interface Session {
  /** The private directory for event files. */
  directory: string;
  /** The id of the process that reads and deletes them. */
  readerPid: number;
}

/** A location in a file. `line` and `column` count from 1. */
export interface StackFrame {
  file: string;
  line: number;
  column: number;
}

/** An event file holds this as one line of JSON, followed by the body in the case of a request. */
export type RecordEvent =
  | { type: "request"; id: string; time: number; path: string; frames: StackFrame[] }
  | { type: "response"; id: string; response: ResponseSummary };

/** The variables to set over `env` so that a Node process loads `preloadFile`. */
export function getPreloadVariables(env: NodeJS.ProcessEnv, preloadFile: string, session: string): NodeJS.ProcessEnv {
  const option = `--require ${JSON.stringify(preloadFile)}`;
  const options = env.NODE_OPTIONS ?? "";
  return {
    NODE_OPTIONS: options.includes(option) ? options : `${options} ${option}`.trim(),
    [SESSION_VARIABLE]: session,
  };
}
