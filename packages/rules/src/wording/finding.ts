import { basename } from "node:path";
import { getSourceFile } from "@prompt-cache/analysis";
import type { FileModel, LocatedViolation, Node, ToolField } from "@prompt-cache/analysis";
import type { Finding } from "../rule.ts";
import { quoteCode, quoteText } from "./quote.ts";

export const MAX_MESSAGE_LENGTH = 240;

/** The levels of detail that a message is tried at, until it is short enough. */
const DETAILS = [
  { quoteLength: 50, locatesSource: true, relatedCount: 3 },
  { quoteLength: 32, locatesSource: true, relatedCount: 3 },
  { quoteLength: 32, locatesSource: false, relatedCount: 3 },
  { quoteLength: 24, locatesSource: false, relatedCount: 2 },
  { quoteLength: 24, locatesSource: false, relatedCount: 0 },
  { quoteLength: 14, locatesSource: false, relatedCount: 0 },
];

type Detail = (typeof DETAILS)[number];

/** The fields that a finding takes from its violation, whatever the rule. */
function getFindingFields(violation: LocatedViolation): Pick<Finding, "at" | "trace" | "impact" | "followingLength"> {
  const { at, causeNode, sinkNode, impact = "turn", followingLength } = violation;
  const trace = violation.trace ?? [
    { node: causeNode, message: "the prefix is changed here" },
    ...(sinkNode === causeNode ? [] : [{ node: sinkNode, message: "and is sent from here" }]),
  ];
  return { at, trace, impact, followingLength };
}

function describeField(within: ToolField | "system-prompt" | undefined, { quoteLength }: Detail): string {
  if (typeof within !== "object") return "the system prompt";
  return `the ${within.part} of ${within.tool === undefined ? "a tool" : quoteText(within.tool, quoteLength)}`;
}

/**
 * The values of the placeholders that all rules share:
 * - `cause`: the code to change
 * - `where`: its location if that is another file, and other locations with the same cause
 * - `source`: what varies, with its expression and location where those are not the cause's
 * - `field`: the part of a tool
 */
function createData(violation: LocatedViolation, { project, file }: FileModel, detail: Detail): Record<string, string> {
  const { at, causeNode, source, related = [] } = violation;
  const here = project.formatLocation(at);
  const locate = (nodes: Node[]): string => {
    const elsewhere = nodes.filter((node) => project.formatLocation(node) !== here);
    // The finding already gives the path of its own file.
    const format = (node: Node): string =>
      getSourceFile(node) === file ? basename(project.formatLocation(node)) : project.formatLocation(node);
    const locations = [...new Set(elsewhere.map(format))];
    return locations.length === 0 ? "" : ` (${locations.join(", ")})`;
  };
  const isElsewhere = getSourceFile(causeNode) !== file;
  const cause = quoteCode(causeNode, detail.quoteLength);
  const expression = source && quoteCode(source.node, detail.quoteLength);
  const isApart = source && project.formatLocation(source.node) !== project.formatLocation(causeNode);
  const origin = source && isApart ? ` from ${expression}${detail.locatesSource ? locate([source.node]) : ""}` : "";
  return {
    cause,
    where: locate([...(isElsewhere ? [causeNode] : []), ...related.slice(0, detail.relatedCount)]),
    source: `${source?.description ?? "a value"}${origin}`,
    field: describeField("within" in violation ? violation.within : undefined, detail),
  };
}

/** The finding for `violation`, with as much detail as fits into a message. */
export function createFinding<MessageId extends string>(
  violation: LocatedViolation,
  model: FileModel,
  messages: Record<MessageId, string>,
  messageId: NoInfer<MessageId>,
  ownData: Record<string, string | number> = {},
): Finding<MessageId> {
  let data = ownData;
  for (const detail of DETAILS) {
    data = { ...createData(violation, model, detail), ...ownData };
    if (
      messages[messageId].replace(/\{\{(\w+)\}\}/g, (_, key: string) => String(data[key])).length <= MAX_MESSAGE_LENGTH
    ) {
      break;
    }
  }
  const repair = "repair" in violation ? violation.repair : undefined;
  const suggestions = repair && [{ messageId: repair.kind as MessageId, edits: repair.edits }];
  return { ...getFindingFields(violation), messageId, data, suggestions };
}
