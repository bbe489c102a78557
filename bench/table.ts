import { computeMedian } from "./measure.ts";

/** The times of two jobs in milliseconds, round by round. */
export interface Comparison {
  subject: number[];
  baseline: number[];
}

interface Row {
  label: string;
  result: string;
  range?: string;
  requirement?: { text: string; isMet: boolean };
  times?: string;
}

/** Ratios are taken within a round, since the machine's speed drifts between rounds. */
function computeRatios({ subject, baseline }: Comparison): number[] {
  return subject.map((ms, round) => ms / (baseline[round] ?? NaN));
}

function formatTime(times: number[]): string {
  const ms = computeMedian(times);
  return ms < 1000 ? `${ms.toPrecision(3)} ms` : `${(ms / 1000).toPrecision(3)} s`;
}

export function printHeader(): void {
  console.log("| | Median | Range of the rounds | Required | Times |\n|---|---|---|---|---|");
}

export function printRow({ label, result, range = "", requirement, times = "" }: Row): void {
  const verdict = requirement ? `${requirement.text}: ${requirement.isMet ? "met" : "MISSED"}` : "";
  console.log(`| ${label} | ${result} | ${range} | ${verdict} | ${times} |`);
}

function printRatio(label: string, comparison: Comparison, limit: number, format: (ratio: number) => string): void {
  const ratios = computeRatios(comparison);
  const median = computeMedian(ratios);
  printRow({
    label,
    result: format(median),
    range: ratios.length > 1 ? `${format(Math.min(...ratios))} to ${format(Math.max(...ratios))}` : "",
    requirement: { text: format(limit), isMet: median <= limit },
    times: `${formatTime(comparison.subject)} against ${formatTime(comparison.baseline)}`,
  });
}

export function printSpeedup(label: string, comparison: Comparison, minimum: number): void {
  printRatio(label, comparison, 1 / minimum, (ratio) => `${(1 / ratio).toFixed(1)}x faster`);
}

export function printSlowdown(label: string, comparison: Comparison, maximum: number): void {
  printRatio(label, comparison, maximum, (ratio) => `${ratio.toFixed(2)}x`);
}

export function printAddedTime(label: string, comparison: Comparison, maximumPercent: number): void {
  printRatio(label, comparison, 1 + maximumPercent / 100, (ratio) => `${((ratio - 1) * 100).toFixed(1)}%`);
}

/** The median and the worst of the comparisons in `byFile`, each with a label. */
export function selectMedianAndWorst(byFile: Comparison[]): [string, Comparison][] {
  const sorted = byFile.toSorted((a, b) => computeMedian(computeRatios(b)) - computeMedian(computeRatios(a)));
  return Object.entries({ median: sorted[sorted.length >> 1], worst: sorted[0] }).flatMap(([name, comparison]) =>
    comparison ? [[`${name} of ${sorted.length}`, comparison]] : [],
  );
}
