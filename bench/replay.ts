import fs from "node:fs";
import path from "node:path";
import { computeMedian, getTimes, runInterleaved, timeScript } from "./measure.ts";
import { printRow } from "./table.ts";

const TURN_COUNT = 1000;
const MAX_MEMORY_RATIO = 4;

/** How each conversation derives a turn's request from the whole history. */
const CONVERSATIONS: Record<string, (history: object[], turn: number) => object> = {
  growing: (history) => ({ messages: history }),
  "sliding-window": (history) => ({ messages: history.slice(-1001) }),
  timestamped: (history, turn) => ({ system: `${createText(0, 100)}\nTurn ${turn}.`, messages: history }),
};

/** Prints the peak memory of `replay` on captures of 1,000 turns, relative to the file's size. */
export function printReplayMemory(bin: string, directory: string, roundCount: number): void {
  const file = path.join(directory, "capture.jsonl");
  for (const [name, createFields] of Object.entries(CONVERSATIONS)) {
    writeCapture(file, createFields);
    const { replayed } = runInterleaved(roundCount, { replayed: () => timeScript(directory, bin, "replay", file) });
    const peakBytes = computeMedian(replayed.map((measurement) => measurement.peakBytes));
    const { size } = fs.statSync(file);
    printRow({
      label: `Peak memory of \`replay\` on ${TURN_COUNT} turns (${name}), against the file's ${Math.round(size / 1e6)} MB`,
      result: `${(peakBytes / size).toFixed(1)}x`,
      requirement: { text: `${MAX_MEMORY_RATIO}x`, isMet: peakBytes < MAX_MEMORY_RATIO * size },
      times: `${(computeMedian(getTimes(replayed)) / 1000).toFixed(1)} s`,
    });
  }
}

function writeCapture(file: string, createFields: (history: object[], turn: number) => object): void {
  const tools = Array.from({ length: 20 }, (_, index) => ({
    name: `tool_${index}`,
    description: createText(index, 5),
    input_schema: { type: "object" },
  }));
  const base = { model: "claude-sonnet-5", cache_control: { type: "ephemeral" }, tools, system: createText(0, 100) };
  const history = [{ role: "user", content: "Start." }];
  fs.writeFileSync(file, "");
  for (let turn = 0; turn < TURN_COUNT; turn++) {
    fs.appendFileSync(file, `${JSON.stringify({ ...base, ...createFields(history, turn) })}\n`);
    history.push({ role: "assistant", content: createText(turn, 2) }, { role: "user", content: createText(-turn, 2) });
  }
}

function createText(seed: number, lineCount: number): string {
  return Array.from({ length: lineCount }, (_, line) => `const value${line} = lookUp("key ${seed}");`).join("\n");
}
