import { escapeControlCharacters } from "../printable.ts";

export interface Column<Row> {
  heading: string;
  cell: (row: Row) => string;
  /** Text is left-aligned, and numbers are right-aligned. */
  isText?: boolean;
}

/** Aligned columns. Put user text in the last column, where wide characters cannot misalign others. */
export function renderTable<Row>(rows: readonly Row[], columns: readonly Column<Row>[]): string {
  const padded = columns.map(({ heading, cell, isText }, index) => {
    const cells = [heading, ...rows.map((row) => escapeControlCharacters(cell(row)))];
    if (isText && index === columns.length - 1) return cells;
    const width = cells.reduce((widest, text) => Math.max(widest, text.length), 0);
    return cells.map((text) => (isText ? text.padEnd(width) : text.padStart(width)));
  });
  const formatLine = (index: number): string => padded.map((cells) => cells[index]).join("  ");
  return Array.from({ length: rows.length + 1 }, (_, index) => formatLine(index).trimEnd()).join("\n");
}
