// Loaded with `--require` into each process and worker of a recorded command. It must not print, throw, or keep the
// event loop alive.
import { SESSION_VARIABLE, type Session } from "../protocol.ts";
import { CallStackTracker } from "./call-stack.ts";
import { EventWriter } from "./event-writer.ts";
import { Exchange, ignoreErrors } from "./exchange.ts";
import { propagatePreload } from "./propagate.ts";
import { observeHttp, observeHttp2, observeUndici } from "./transports.ts";

ignoreErrors(() => {
  const session = process.env[SESSION_VARIABLE];
  if (!session) return;
  const writer = new EventWriter(JSON.parse(session) as Session);
  const stacks = new CallStackTracker(import.meta.filename);
  const openExchanges = new Set<Exchange>();
  for (const observe of [observeUndici, observeHttp, observeHttp2]) {
    observe((method, path) => Exchange.create(method, path, { writer, stacks, openExchanges }));
  }
  // A program can exit after the last event of a stream and before the end of the response.
  process.on(
    "exit",
    ignoreErrors(() => openExchanges.forEach((exchange) => exchange.endResponse())),
  );
  propagatePreload(import.meta.filename, session);
})();
