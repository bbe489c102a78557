import path from "node:path";
import { parseArgs } from "node:util";
import { PRESETS } from "@prompt-cache/rules";
import { parseChoice, UsageError } from "../usage-error.ts";
import type { CheckOptions } from "./check-project.ts";
import type { FormatOptions } from "./formats/format-options.ts";
import { SORT_ORDERS } from "./impact.ts";
import { createRuleSettings } from "./rule-settings.ts";

const FORMATS = ["stylish", "json", "sarif", "github"] as const;

export interface CheckFlags extends CheckOptions, FormatOptions {
  paths: string[];
  format: (typeof FORMATS)[number];
  quiet: boolean;
  maxWarnings: number;
  base: string | undefined;
  onlyNew: boolean;
  cache: boolean;
  skipUnstaged: boolean;
  suppressAll: boolean;
  pruneSuppressions: boolean;
  /** An absolute path, if `--suppressions-location` was given. */
  suppressionsLocation: string | undefined;
}

function parseMaxWarnings(value: string): number {
  if (!/^(?:\d+|-1)$/.test(value)) {
    throw new UsageError(`--max-warnings must be a count, not ${JSON.stringify(value)}.`);
  }
  return value === "-1" ? Infinity : Number(value);
}

export function parseCheckFlags(args: string[]): CheckFlags {
  const flag = { type: "boolean", default: false } as const;
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      format: { type: "string", short: "f", default: "stylish" },
      explain: flag,
      sort: { type: "string", default: "file" },
      quiet: flag,
      preset: { type: "string", default: "recommended" },
      rule: { type: "string", multiple: true, default: [] },
      "max-warnings": { type: "string", default: "-1" },
      base: { type: "string" },
      "only-new": flag,
      "suppress-all": flag,
      "prune-suppressions": flag,
      "suppressions-location": { type: "string" },
      cache: flag,
      "skip-unstaged": flag,
      "no-prefilter": flag,
    },
  });
  if (values["only-new"] && values.base === undefined) throw new UsageError("--only-new requires --base <ref>.");
  if (values["suppress-all"] && values["prune-suppressions"]) {
    throw new UsageError("--suppress-all and --prune-suppressions cannot be used together.");
  }
  return {
    paths: positionals,
    format: parseChoice("format", values.format, FORMATS),
    explain: values.explain,
    order: parseChoice("sort", values.sort, SORT_ORDERS),
    quiet: values.quiet,
    settings: createRuleSettings(parseChoice("preset", values.preset, [...PRESETS, "none"]), values.rule),
    maxWarnings: parseMaxWarnings(values["max-warnings"]),
    base: values.base,
    onlyNew: values["only-new"],
    suppressAll: values["suppress-all"],
    pruneSuppressions: values["prune-suppressions"],
    suppressionsLocation: values["suppressions-location"] && path.resolve(values["suppressions-location"]),
    cache: values.cache,
    skipUnstaged: values["skip-unstaged"],
    prefilter: !values["no-prefilter"],
  };
}
