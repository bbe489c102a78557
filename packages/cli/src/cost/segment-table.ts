import { formatCount, type SegmentPosition } from "@prompt-cache/cost";
import { renderTable, type Column } from "./table.ts";

export interface SegmentRow extends SegmentPosition {
  label: string;
}

export interface SegmentTableOptions {
  /** The number of tokens that the full width of a bar represents. */
  totalTokens: number;
  /** The default is bars in a terminal, and none in a pipe. */
  bars?: boolean;
}

const BAR_WIDTH = 24;

/** A row for each segment of a prefix: its offset, its size, and what an edit there would lose. */
export function renderSegmentTable(
  rows: readonly SegmentRow[],
  { totalTokens, bars = process.stdout.isTTY }: SegmentTableOptions,
): string {
  const bar: Column<SegmentRow> = {
    heading: "█ segment ░ lost",
    cell: (row) => drawBar(row, totalTokens),
    isText: true,
  };
  return renderTable(rows, [
    { heading: "Offset", cell: (row) => formatCount(row.offset) },
    { heading: "Tokens", cell: (row) => formatCount(row.tokens) },
    { heading: "Edit loses", cell: (row) => formatCount(row.lostOnEdit) },
    ...(bars ? [bar] : []),
    { heading: "Segment", cell: (row) => row.label, isText: true },
  ]);
}

/** The whole prompt from left to right, with the segment at its offset and the span that an edit there loses. */
function drawBar({ offset, tokens, lostOnEdit, keptOnEdit }: SegmentPosition, totalTokens: number): string {
  const scale = BAR_WIDTH / Math.max(1, totalTokens);
  const start = Math.min(Math.floor(offset * scale), BAR_WIDTH - 1);
  const end = Math.max(start + 1, Math.round((offset + tokens) * scale));
  const lostFrom = Math.floor(keptOnEdit * scale);
  const lostTo = lostOnEdit === 0 ? 0 : Math.round((keptOnEdit + lostOnEdit) * scale);
  return Array.from({ length: BAR_WIDTH }, (_, cell) => {
    if (cell >= start && cell < end) return "█";
    return cell >= lostFrom && cell < lostTo ? "░" : "·";
  }).join("");
}
