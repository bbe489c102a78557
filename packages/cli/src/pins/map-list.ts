import { formatCount, plural } from "@prompt-cache/cost";
import { renderTable } from "../cost/table.ts";
import { formatEstimatesJson, joinReport } from "../cost/format.ts";
import { escapeControlCharacters } from "../printable.ts";
import { resolveListArgument, parseListArgument } from "./list-argument.ts";
import { mapStability } from "./stability.ts";
import type { StabilityMap, StabilityRow } from "./stability.ts";

const FORWARD_MATCH_NOTE =
  "Losses and savings assume reuse up to the first difference, as in vLLM and, roughly, OpenAI before GPT-5.6. On Anthropic, Bedrock and later OpenAI models an edit to any tool normally loses all of them, so order alone saves nothing; on Anthropic and Bedrock a breakpoint after the stable tools should keep those. No order keeps what follows the tools.";

function describeTotal({ totalTokens, tokensAfterTools, rows }: StabilityMap): string {
  const after =
    tokensAfterTools === undefined
      ? "Set promptCache.tokensAfterTools to count the system prompt and history."
      : `Of those, ${formatCount(tokensAfterTools)} follow the tools.`;
  const unevaluated = rows.filter(({ notEvaluated }) => notEvaluated).length;
  const exclusion = unevaluated > 0 ? `, not counting the ${formatCount(unevaluated)} not evaluated` : "";
  return `Total: about ${plural(totalTokens, "token")}${exclusion}. ${after}`;
}

function describeHistory({ commits, commitsWithEdits, lostTokens, stableFirst }: StabilityMap): string | undefined {
  if (commits === 0) return undefined;
  const span = `the lock's ${plural(commits, "commit")}`;
  if (commitsWithEdits === 0) return `No tool was edited in ${span}.`;
  const losses = `Tools were edited in ${formatCount(commitsWithEdits)} of ${span}, which in this order loses about ${plural(lostTokens, "token")} for each cached prefix.`;
  if (!stableFirst) return `${losses}\nPutting the most stable first would save nothing.`;
  const verdict = stableFirst.savedTokens > stableFirst.oneTimeLoss ? "" : ", so it would not have paid";
  return [
    losses,
    `Putting the most stable first would save ${formatCount(stableFirst.savedTokens)} of them, and the reorder would itself lose ${formatCount(stableFirst.oneTimeLoss)} once${verdict}:`,
    `  ${escapeControlCharacters(stableFirst.order.map((name) => name ?? "…").join(", "))}`,
  ].join("\n");
}

function renderMap(map: StabilityMap): string {
  const formatIfEvaluated = (row: StabilityRow, count: number): string => (row.notEvaluated ? "?" : formatCount(count));
  const formatLabel = ({ name, notEvaluated }: StabilityRow): string =>
    `${name ?? "…"}${notEvaluated ? `  (not evaluated: ${notEvaluated})` : ""}`;
  const table = renderTable(map.rows, [
    { heading: "Offset", cell: (row) => formatCount(row.offset) },
    { heading: "Tokens", cell: (row) => formatIfEvaluated(row, row.tokens) },
    { heading: "Edit loses", cell: (row) => formatCount(row.lostOnEdit) },
    { heading: "Edits", cell: (row) => formatIfEvaluated(row, row.edits) },
    { heading: "Tool", cell: formatLabel, isText: true },
  ]);
  const paragraphs = [`Order of ${escapeControlCharacters(map.list)}`, table, describeTotal(map), describeHistory(map)];
  return joinReport(paragraphs, map);
}

/** The report of `map file#LIST`. */
export async function mapList(argument: string, format: "text" | "json"): Promise<string> {
  const map = await mapStability(resolveListArgument(parseListArgument(argument)));
  map.notes.push(FORWARD_MATCH_NOTE);
  if (format === "text") return renderMap(map);
  const rows = map.rows.map((row) => (row.notEvaluated ? { ...row, tokens: null, edits: row.edits || null } : row));
  return formatEstimatesJson({ ...map, rows });
}
