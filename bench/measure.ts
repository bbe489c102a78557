import { spawnSync } from "node:child_process";
import path from "node:path";

export interface Measurement {
  ms: number;
  /** The part of `ms` that ESLint spent inside the plugin. */
  pluginMs: number;
  peakBytes: number;
}

export function computeMedian(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? NaN;
}

/** Runs a Node script to completion. Exit status 1, which means findings, is not a failure. */
export function timeScript(cwd: string, script: string, ...args: string[]): Measurement {
  const start = performance.now();
  const preload = ["--require", path.join(import.meta.dirname, "report-usage.cjs")];
  const { status, output } = spawnSync(process.execPath, [...preload, script, ...args], {
    cwd,
    stdio: ["ignore", "ignore", "pipe", "pipe"],
    encoding: "utf8",
    maxBuffer: Infinity,
  });
  const ms = performance.now() - start;
  if (status !== 0 && status !== 1) {
    throw new Error(`${script} ${args.join(" ")} exited with status ${status}:\n${output[2]}`);
  }
  return { ms, ...(JSON.parse(output[3] as string) as Omit<Measurement, "ms">) };
}

/** Runs each job once per round. The order rotates, so that a period of load affects all jobs alike. */
export function runInterleaved<Name extends string>(
  roundCount: number,
  jobs: Record<Name, () => Measurement>,
): Record<Name, Measurement[]> {
  const samples = (Object.keys(jobs) as Name[]).map((name): [Name, Measurement[]] => [name, []]);
  for (let round = 0; round < roundCount; round++) {
    const first = round % samples.length;
    for (const [name, measurements] of [...samples.slice(first), ...samples.slice(0, first)]) {
      measurements.push(jobs[name]());
    }
  }
  return Object.fromEntries(samples) as Record<Name, Measurement[]>;
}

export function getTimes(measurements: Measurement[]): number[] {
  return measurements.map(({ ms }) => ms);
}
