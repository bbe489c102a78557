import { getRelativePath } from "@prompt-cache/analysis";
import { plural } from "@prompt-cache/cost";
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import { escapeControlCharacters } from "../printable.ts";
import type { PinResult } from "./pin-lists.ts";
import type { RunPlan, PlannedFile } from "./plan.ts";

type InFile<Key extends "moved" | "ordered" | "left" | "unchanged"> = ({ file: string } & PlannedFile[Key][number])[];

/** The result of a run, which is also the JSON format. Paths are relative to the working directory. */
export interface Report {
  written: boolean;
  changed: { file: string; diff: string }[];
  moved: InFile<"moved">;
  ordered: InFile<"ordered">;
  left: InFile<"left">;
  unchanged: InFile<"unchanged">;
  /** The ids of the lists that the lock now holds, and those that it could not take. */
  pinned: PinResult["pinned"];
  pinnedTools: PinResult["pinnedTools"];
  notPinned: PinResult["notPinned"];
  unchecked: { file: string; reason: string }[];
  failed: { file: string; reason: string }[];
}

export function createReport({ files, failures }: RunPlan, recorded: PinResult | undefined): Report {
  const toDisplayPath = (path: string): string => getRelativePath(process.cwd(), path);
  const named = files.map((one) => ({ ...one, file: toDisplayPath(one.path) }));
  const changed = named.filter(({ before, after }) => before !== after);
  return {
    written: recorded !== undefined,
    changed: changed.map(({ file, before, after }) => ({
      file,
      get diff() {
        return createTwoFilesPatch(`a/${file}`, `b/${file}`, before, after, undefined, undefined, {
          context: 3,
          headerOptions: FILE_HEADERS_ONLY,
        });
      },
    })),
    moved: named.flatMap(({ file, moved }) => moved.map((one) => ({ file, ...one }))),
    ordered: named.flatMap(({ file, ordered }) => ordered.map((one) => ({ file, ...one }))),
    left: named.flatMap(({ file, left }) => left.map((one) => ({ file, ...one }))),
    unchanged: named.flatMap(({ file, unchanged }) => unchanged.map((one) => ({ file, ...one }))),
    pinned: recorded?.pinned ?? [],
    pinnedTools: recorded?.pinnedTools ?? [],
    notPinned: recorded?.notPinned ?? [],
    unchecked: changed.flatMap(({ file, caveat }) => (caveat ? { file, reason: caveat } : [])),
    failed: failures.map(({ path, reason }) => ({ file: toDisplayPath(path), reason })),
  };
}

function formatSection(title: string, lines: string[]): string[] {
  return lines.length === 0 ? [] : [`${title}:`, ...lines.map((line) => `  ${escapeControlCharacters(line)}`), ""];
}

function formatSummary({ written, changed, moved, ordered, left, failed }: Report): string {
  const rest = [
    left.length > 0 && `${plural(left.length, "site")} left alone.`,
    failed.length > 0 && `${plural(failed.length, "file")} failed.`,
  ];
  const work = `${plural(moved.length, "tool")} moved, ${plural(ordered.length, "list")} put in order`;
  const files = plural(changed.length, "file");
  const outcome =
    changed.length === 0
      ? "No file changes."
      : written
        ? `Changed ${files}: ${work}.`
        : `Would change ${files}: ${work}.`;
  return [outcome, ...rest, !written && changed.length > 0 && "Run again with --write to apply it."]
    .filter(Boolean)
    .join(" ");
}

function formatSite({ tool, tools = [] }: Report["left"][number]): string {
  return tool ?? (tools.length > 0 ? `[${tools.join(", ")}]` : "a list");
}

/** One line for the sites of a file that share a reason. */
function formatUnchanged(sites: Report["unchanged"]): string[] {
  return Array.from(
    Map.groupBy(sites, ({ file, reason }) => `${file}\0${reason}`).values(),
    (group) => `${group[0]?.file}  ${group.map(formatSite).join(", ")}: ${group[0]?.reason}`,
  );
}

function formatPinnedList({ id, tools, runtimeParts }: PinResult["pinnedTools"][number]): string[] {
  return [
    `${id}  ${plural(tools.length, "tool")}${tools.length > 0 ? `: ${tools.join(", ")}` : ""}`,
    ...runtimeParts.map(
      ({ source, location }) => `  ${source} (${location}) cannot be read, so only its position is pinned`,
    ),
  ];
}

export function formatReport(report: Report): string {
  const formatLocation = ({ file, line }: { file: string; line: number }): string => `${file}:${line}`;
  const formatReason = ({ file, reason }: { file: string; reason: string }): string => `${file}  ${reason}`;
  return [
    ...(report.written ? [] : report.changed.map(({ diff }) => diff)),
    ...formatSection(
      "Moved",
      report.moved.map((one) => `${formatLocation(one)}  ${one.tool} -> ${one.constants.join(", ")}`),
    ),
    ...formatSection(
      "Put in order",
      report.ordered.map((one) => `${formatLocation(one)}  ${one.constant}: ${one.tools.join(", ")}`),
    ),
    ...formatSection("Pinned in the lock", report.pinnedTools.flatMap(formatPinnedList)),
    ...formatSection(
      "Not pinned",
      report.notPinned.map(({ id, reason }) => `${id}  ${reason}`),
    ),
    ...formatSection(
      "Left alone",
      report.left.map((one) => `${formatLocation(one)}  ${formatSite(one)}: ${one.reason}`),
    ),
    ...formatSection("Needed no change", formatUnchanged(report.unchanged)),
    ...formatSection("Types not fully checked", report.unchecked.map(formatReason)),
    ...formatSection("Failed, and left untouched", report.failed.map(formatReason)),
    formatSummary(report),
  ].join("\n");
}
