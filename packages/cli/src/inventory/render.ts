import { styleText } from "node:util";
import { formatCount, plural } from "@prompt-cache/cost/counts";
import { formatNotice } from "@prompt-cache/rules";
import type { SourceLocation } from "@prompt-cache/rules";
import { renderTable } from "../cost/table.ts";
import type { Column } from "../cost/table.ts";
import { formatDocsPath, formatPath } from "../notices.ts";
import { escapeControlCharacters } from "../printable.ts";
import type { Inventory, InventoryEntry, UnresolvedCall } from "./collect.ts";
import { countRoles, formatRoleCounts, ROLE_NAMES, ROLES } from "./roles.ts";

const EVIDENCE_LABELS: Record<InventoryEntry["evidence"], string> = {
  model: "SDK call",
  configuration: "promptCache",
  type: "declared type",
  content: "content",
  position: "position",
  name: "name",
};

const VARIABILITY_LABELS: Record<InventoryEntry["variability"], string> = {
  constant: "nothing",
  deployment: "deployment",
  process: "process",
  conversation: "conversation",
  turn: "turn",
  unknown: "unknown",
  "budget-exceeded": "limit reached",
};

function formatLocation({ filePath, line }: SourceLocation): string {
  return `${formatPath(filePath)}:${line}`;
}

const PINNED_COLUMN: Column<InventoryEntry> = {
  heading: "Pinned",
  cell: ({ pinned }) => (pinned ? "yes" : "no"),
  isText: true,
};

function renderEntries(entries: InventoryEntry[]): string {
  return renderTable(entries, [
    { heading: "Name", cell: ({ name }) => name ?? "-", isText: true },
    { heading: "Evidence", cell: ({ evidence }) => EVIDENCE_LABELS[evidence], isText: true },
    { heading: "Varies with", cell: ({ variability }) => VARIABILITY_LABELS[variability], isText: true },
    { heading: "Tokens", cell: ({ tokens }) => (tokens === null ? "-" : formatCount(tokens)) },
    ...(entries.some(({ pinned }) => pinned !== null) ? [PINNED_COLUMN] : []),
    { heading: "Location", cell: formatLocation, isText: true },
  ]);
}

function renderUnresolved(calls: UnresolvedCall[]): string {
  const lines = calls.flatMap(({ name, locations, configuration }) => [
    `${name} at ${locations.map(formatLocation).join(", ")}`,
    `  "sources": [{ "name": ${JSON.stringify(name)}, "kind": "${configuration.sources[0].kind}" }]`,
  ]);
  return [
    'These results are never reported. If one varies, add its entry to "promptCache" in package.json,',
    `with the kind that fits (see ${formatDocsPath("configuration")}).`,
    ...lines.map(escapeControlCharacters),
  ].join("\n");
}

function renderSection(title: string, count: number, render: () => string): string[] {
  if (count === 0) return [];
  const heading = `${title.charAt(0).toUpperCase()}${title.slice(1)} (${formatCount(count)})`;
  return [`${styleText("bold", heading)}\n${render().replace(/^/gm, "  ")}`];
}

export function renderInventory({ definitions, sinks, unresolved, incomplete }: Inventory): string {
  const entries = [...definitions, ...sinks];
  const gaps = [
    ...(unresolved.length > 0 ? [`Could not resolve ${plural(unresolved.length, "function")}.`] : []),
    ...(incomplete.length > 0 ? [`The analysis is incomplete in ${plural(incomplete.length, "location")}.`] : []),
  ];
  return [
    ...ROLES.flatMap((role) => {
      const group = entries.filter((entry) => entry.role === role);
      return renderSection(ROLE_NAMES[role][1], group.length, () => renderEntries(group));
    }),
    ...renderSection("unresolved calls", unresolved.length, () => renderUnresolved(unresolved)),
    ...renderSection("incomplete", incomplete.length, () =>
      incomplete.map(formatNotice).map(escapeControlCharacters).join("\n"),
    ),
    [formatRoleCounts(countRoles(entries.map(({ role }) => role))), ...gaps].join(" "),
  ].join("\n\n");
}
