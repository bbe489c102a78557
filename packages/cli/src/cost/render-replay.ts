import path from "node:path";
import {
  describeChange,
  describeMiss,
  formatCount,
  plural,
  toDollars,
  type Bill,
  type ClippedExcerpt,
  type Replay,
} from "@prompt-cache/cost";
import {
  describeProvider,
  formatDollars,
  formatPercent,
  formatPromptJson,
  joinReport,
  renderExcerpt,
} from "./format.ts";
import { renderTable, type Column } from "./table.ts";

export const REPLAY_FORMATS = { text: renderText, json: renderJson };

/** How many rows of a list the text format shows. */
const MAX_ROW_COUNT = 20;

function renderText(replay: Replay, price: number | undefined): string {
  const { turns, conversations, first } = replay;
  const notes = [...replay.notes];
  if (price === undefined) notes.push("Cost is in uncached input tokens. --price converts it to dollars.");
  const scope = conversations > 1 ? ` in ${plural(conversations, "conversation")}` : "";
  return joinReport(
    [
      `${plural(turns, "turn")}${scope} under ${describeProvider(first)}`,
      renderBills(replay, price),
      renderBreaks(replay),
      describeOtherMisses(replay),
      renderDivergences(replay),
      describeBreakEven(replay),
    ],
    { ...replay, notes },
  );
}

function renderBills(replay: Replay, price: number | undefined): string {
  const { recorded, asSent, coreAndTail, frozen, stableSystem, appendOnlyHistory, allRepairs } = replay;
  const hasTools = frozen.tools.length > 0;
  const bills: [name: string, bill: Bill | false | undefined][] = [
    ["Recorded usage", recorded],
    ["As sent", asSent],
    [`Stable core (${plural(coreAndTail.coreTools.length, "tool")}) and tail`, hasTools && coreAndTail],
    [`Frozen union (${plural(frozen.tools.length, "tool")})`, hasTools && frozen],
    ["Stable system prompt", stableSystem],
    ["Append-only history", appendOnlyHistory],
    ["All repairs", allRepairs],
  ];
  const formatCost = ({ cost }: Bill): string => {
    const dollars = toDollars(cost, price);
    return dollars === undefined ? formatCount(cost) : formatDollars(dollars);
  };
  return renderTable(
    bills.flatMap(([name, bill]) => (bill ? { ...bill, name } : [])),
    [
      { heading: "", cell: (row) => row.name, isText: true },
      { heading: "Hit rate", cell: (row) => formatPercent(row.hitRate) },
      { heading: "Prefix", cell: (row) => formatCount(row.prefixTokens) },
      { heading: "Read", cell: (row) => formatCount(row.readTokens) },
      { heading: "Written", cell: (row) => formatCount(row.writtenTokens) },
      { heading: "Cost", cell: formatCost },
    ],
  );
}

function renderBreaks({ breaks, asSent }: Replay): string | undefined {
  if (breaks.length === 0) return asSent.writtenTokens === 0 ? undefined : "No turn broke the cache.";
  return renderExcerptTable(`${plural(breaks.length, "turn")} broke the cache:`, breaks, [
    { heading: "Lost", cell: (row) => formatCount(row.lostTokens) },
    { heading: "Request", cell: (row) => path.basename(row.location), isText: true },
    {
      heading: "Cause",
      cell: (row) => {
        const hasUnknownCause = row.cause === "not-read" && row.unknownFields.length > 0;
        return describeMiss(row, row.change) + (hasUnknownCause ? `; changed: ${row.unknownFields.join(", ")}` : "");
      },
      isText: true,
    },
  ]);
}

function renderDivergences({ divergences }: Replay): string | undefined {
  if (divergences.length === 0) return undefined;
  const title = `The prefix of ${plural(divergences.length, "conversation")} diverges from the earlier ones:`;
  return renderExcerptTable(title, divergences, [
    { heading: "Shared", cell: (row) => formatCount(row.sharedTokens) },
    { heading: "Request", cell: (row) => path.basename(row.location), isText: true },
    { heading: "First difference", cell: (row) => describeChange(row.change), isText: true },
  ]);
}

/** A table of turns, with each row's excerpt below it. */
function renderExcerptTable<Row extends { turn: number; excerpt: ClippedExcerpt | undefined }>(
  title: string,
  rows: Row[],
  columns: Column<Row>[],
): string {
  const shown = rows.slice(0, MAX_ROW_COUNT);
  const table = renderTable(shown, [{ heading: "Turn", cell: (row) => String(row.turn) }, ...columns]);
  const lines = table
    .split("\n")
    .flatMap((line, index) => [line, ...renderExcerpt(shown[index - 1]?.excerpt).map((text) => `    ${text}`)]);
  if (rows.length > shown.length) lines.push(`…and ${rows.length - shown.length} more, listed by --format json.`);
  return [title, ...lines].join("\n");
}

/** The misses that lost nothing, by cause, and how the simulation compares with the recorded reads. */
function describeOtherMisses({ requests }: Replay): string {
  const misses = requests.flatMap(({ miss }) => (miss?.lostTokens === 0 ? describeMiss(miss, undefined) : []));
  const lines = [...Map.groupBy(misses, (description) => description)].map(
    ([description, group]) => `${plural(group.length, "turn")} read nothing: ${description}.`,
  );
  const recorded = requests.filter(({ recordedReadTokens }) => recordedReadTokens !== undefined);
  if (recorded.length > 0) {
    const hits = recorded.filter(({ recordedReadTokens }) => recordedReadTokens !== 0);
    const agreed = recorded.filter((turn) => (turn.readTokens === 0) === (turn.recordedReadTokens === 0));
    lines.push(
      `The provider reported a hit on ${hits.length} of ${plural(recorded.length, "turn")}. ` +
        `The simulation agrees on ${agreed.length} of ${recorded.length}.`,
    );
  }
  return lines.join("\n");
}

function describeBreakEven(replay: Replay): string | undefined {
  const { toolChanges, toolChangeRate, breakEvenRate, turns, conversations, frozen } = replay;
  if (frozen.tools.length === 0) return undefined;
  if (toolChanges === 0) return "The tools never changed within a conversation, so freezing them gains nothing.";
  const laterTurns = plural(turns - conversations, "later turn");
  const observed = `The tools changed on ${toolChanges} of ${laterTurns} (${formatPercent(toolChangeRate)}).`;
  if (breakEvenRate === undefined || breakEvenRate > 1) return `${observed} Freezing them is not cheaper at any rate.`;
  if (breakEvenRate === 0) return `${observed} Freezing them adds no tokens, so it is cheaper at any rate.`;
  return `${observed} Freezing them is cheaper above ${formatPercent(breakEvenRate)} of turns.`;
}

function renderJson({ first, ...replay }: Replay, price: number | undefined): string {
  const { recorded, asSent, coreAndTail, frozen, stableSystem, appendOnlyHistory, allRepairs } = replay;
  const bills = Object.entries({ recorded, asSent, coreAndTail, frozen, stableSystem, appendOnlyHistory, allRepairs });
  const priced = bills.map(([name, bill]) => [name, bill && { ...bill, dollars: toDollars(bill.cost, price) }]);
  return formatPromptJson(first, { ...replay, ...Object.fromEntries(priced) });
}
