import path from "node:path";
import * as v from "valibot";
import { getRelativePath } from "./files.ts";
import { readManifest } from "./manifest.ts";
import { ProjectError } from "./project-error.ts";

// Each message completes "must be".
const NAME = "a string that is not empty";
const COUNT = "a whole number, 0 or more";

const names = v.optional(v.array(v.pipe(v.string(NAME), v.nonEmpty(NAME)), "an array of strings"), []);

const SOURCE_ROW_KINDS = [
  /** Fixed for a deployment. */
  "environment",
  /** Differs between processes. */
  "process",
  "clock",
  "date",
  "random",
  /** Data of the request that is being served. */
  "request",
  /** Data of the user who is being served. */
  "user",
  /** State outside the program that changes during a conversation: an editor's tabs, a table's row count. */
  "live",
  /** Lists whose order nothing guarantees. */
  "listing",
  "rows",
  "directory",
] as const;
const SINK_ROLES = ["tools", "tool-names", "system-prompt"] as const;
const FLOW_STATES = ["content", "membership", "order"] as const;

const rowName = v.pipe(v.string(NAME), v.nonEmpty(NAME));
const count = v.pipe(v.number(COUNT), v.integer(COUNT), v.minValue(0, COUNT));

function createChoice<const Options extends readonly string[]>(options: Options): v.PicklistSchema<Options, string> {
  return v.picklist(options, `one of ${options.join(", ")}`);
}

const SourceRowSchema = v.strictObject(
  { name: rowName, kind: createChoice(SOURCE_ROW_KINDS) },
  "an object with a name and a kind",
);
const SanitizerRowSchema = v.strictObject(
  { name: rowName, state: createChoice(FLOW_STATES) },
  "an object with a name and a state",
);
const SinkRowSchema = v.strictObject(
  {
    name: rowName,
    role: createChoice(SINK_ROLES),
    argument: v.optional(count),
    path: v.optional(v.array(rowName, "an array of strings")),
    replaces: v.optional(v.boolean("true or false")),
  },
  "an object with a name and a role",
);

const ConfigSchema = v.strictObject({
  /** Functions whose object argument is a tool definition. */
  wrappers: names,
  /** Functions and methods whose result is sent as a request's tools. */
  builders: names,
  /** Rows of the project's own flow model. */
  sources: v.optional(v.array(SourceRowSchema, "an array"), []),
  sinks: v.optional(v.array(SinkRowSchema, "an array"), []),
  sanitizers: v.optional(v.array(SanitizerRowSchema, "an array"), []),
  /** Globs, relative to the project root, of files to report nothing in. */
  ignore: names,
  /** About how many tokens of system prompt and history follow the tools in a typical request. */
  tokensAfterTools: v.optional(count),
});

export type Config = v.InferOutput<typeof ConfigSchema>;

function readOwnConfig(directory: string): Config {
  const given = readManifest(directory)?.promptCache ?? {};
  const file = path.join(directory, "package.json");
  if (typeof given !== "object" || Array.isArray(given)) {
    throw new ProjectError(`${file}: "promptCache" must be an object, not ${JSON.stringify(given)}.`);
  }
  const result = v.safeParse(ConfigSchema, given);
  if (result.success) return result.output;
  const [issue] = result.issues;
  const problem =
    issue.expected === "never" && issue.path?.length === 1
      ? `is not a setting. The settings are ${Object.keys(ConfigSchema.entries).join(", ")}`
      : `must be ${issue.message}, not ${JSON.stringify(issue.input)}`;
  throw new ProjectError(`${file}: "promptCache.${v.getDotPath(issue)}" ${problem}.`);
}

/** The `promptCache` field of the root's package.json, extended by that of one package in its workspace. */
export function readConfig(root: string, member?: string): Config {
  const shared = readOwnConfig(root);
  if (member === undefined) return shared;
  const own = readOwnConfig(member);
  return {
    ...shared,
    ...own,
    wrappers: [...shared.wrappers, ...own.wrappers],
    builders: [...shared.builders, ...own.builders],
    sources: [...shared.sources, ...own.sources],
    sinks: [...shared.sinks, ...own.sinks],
    sanitizers: [...shared.sanitizers, ...own.sanitizers],
    ignore: [...shared.ignore, ...own.ignore.map((glob) => path.posix.join(getRelativePath(root, member), glob))],
  };
}
