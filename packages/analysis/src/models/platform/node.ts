import { getCalleeName, getStringValue } from "../../ast/nodes.ts";
import type { CallNode } from "../../ast/nodes.ts";
import { createSources, prefixNames } from "../flow-model.ts";
import type { FlowModel } from "../flow-model.ts";

/** Node.js, with Deno's and Bun's counterparts. */
export const node: FlowModel = {
  sources: [
    ...createSources("environment", [
      ...prefixNames(":process.", "env argv platform arch version versions execPath stdout stdin"),
      ...prefixNames(":", "Deno.env Deno.args Bun.env Bun.argv"),
      "os:",
      "util:parseArgs()",
    ]),
    ...createSources("process", [
      ...prefixNames(":", "process.pid process.ppid process.cwd() Deno.pid Deno.cwd()"),
      "os:hostname()",
    ]),
    ...createSources("clock", [
      ...prefixNames(":process.", "hrtime() hrtime.bigint() uptime() memoryUsage()"),
      ...prefixNames("os:", "uptime() freemem() loadavg()"),
    ]),
    ...createSources("random", [
      ...prefixNames(":crypto.", "randomBytes() randomInt()"),
      ...prefixNames("fs:", "mkdtemp() mkdtempSync()"),
    ]),
    ...createSources("request", ["async_hooks:AsyncLocalStorage().getStore()"]),
    ...createSources("directory", [
      "fs:opendir()",
      "fs:opendirSync()",
      ":Deno.readDir()",
      ":Deno.readDirSync()",
      ...[":Bun.", "bun:"].flatMap((name) => prefixNames(name, "Glob().scan() Glob().scanSync()")),
    ]),
  ],
  transfers: {
    text: ["path:", "path/posix:", "util:format()", "util:inspect()", ":crypto.hash()"],
    "path-tail": ["path:basename()", "path:extname()"],
    // What the two paths share drops out, and that is usually the part that varies.
    constant: ["path:relative()"],
  },
};

/** A project that depends on one of these runs on Bun. */
export const BUN_TYPE_PACKAGES = ["@types/bun", "bun-types"];

/** Whether `call` runs `git status` or `git diff`, whose output changes as an agent edits files. */
export function readsGitState(call: CallNode): boolean {
  if (!/^(?:exec|spawn)[A-Za-z]{0,12}$/.test(getCalleeName(call))) return false;
  const [command, list] = call.arguments;
  const words = [command, ...(list?.type === "ArrayExpression" ? list.elements : [])].map((word) =>
    getStringValue(word ?? undefined),
  );
  return /^git (?:--[a-z-]{1,30} )?(?:status|diff)\b/.test(words.join(" "));
}
