import { getNumberValue, resolveInitializer } from "../../ast/initializers.ts";
import {
  getCallAsReceiver,
  getCalleeName,
  getMemberPath,
  getPropertyName,
  getStringValue,
  isCall,
  someNode,
  walk,
} from "../../ast/nodes.ts";
import type { CallNode, Node } from "../../ast/nodes.ts";
import type { SourceFile } from "../../ast/source-file.ts";
import type { Rewrite } from "./rewrite.ts";
import { MIN_WINDOW_LENGTH } from "./windows.ts";

const QUERY_METHODS = ["limit", "take", "findMany", "query", "all"];
const MESSAGE_TABLE = /messages?$/i;
const PAGING_WORDS = /^(?:offset|skip|cursor|range)$/;

/** The words of a query: those of its SQL, or its method names, keys and strings. */
function getQueryWords(query: Node): string[] {
  const words: string[] = [];
  walk(query, (node) => {
    const text =
      node.type === "TemplateElement"
        ? node.value.cooked
        : node.type === "Identifier"
          ? node.name
          : node.type === "Literal"
            ? getStringValue(node)
            : undefined;
    if (text) words.push(...text.toLowerCase().split(/\W+/));
    // MongoDB's `{ createdAt: -1 }` and Supabase's `{ ascending: false }`.
    const isDescending =
      node.type === "Property" &&
      (getNumberValue(node.value) === -1 ||
        (getPropertyName(node) === "ascending" && node.value.type === "Literal" && !node.value.value));
    if (isDescending) words.push("desc");
    if (node.type === "Identifier" && isCall(node.parent) && node.parent.arguments[0] === node) {
      const text = getStringValue(resolveInitializer(node));
      if (text) words.push(...text.toLowerCase().split(/\W+/));
    }
  });
  return words;
}

function getChainEnd(call: CallNode): CallNode {
  const next = getCallAsReceiver(call);
  return next ? getChainEnd(next) : call;
}

function matchQuery(query: Node): Rewrite | undefined {
  const words = getQueryWords(query);
  const limitIndex = words.findLastIndex((word) => word === "limit" || word === "take");
  const isShort = (node: Node): boolean =>
    isCall(node)
      ? /^(?:limit|take)$/.test(getCalleeName(node)) &&
        (getNumberValue(node.arguments[0]) ?? Infinity) < MIN_WINDOW_LENGTH
      : node.type === "Property" &&
        /^(?:limit|take)$/.test(getPropertyName(node) ?? "") &&
        (getNumberValue(node.value) ?? Infinity) < MIN_WINDOW_LENGTH;
  const isLatest =
    limitIndex >= 0 && words.includes("desc") && words[limitIndex + 1] !== "1" && !someNode(query, isShort);
  if (!isLatest || !words.some((word) => MESSAGE_TABLE.test(word)) || words.some((word) => PAGING_WORDS.test(word))) {
    return undefined;
  }
  return { fault: "query", node: query, list: undefined, results: [query] };
}

/** The queries in `file` that select the latest rows of a table of messages. */
export function findQueryWindows(file: SourceFile): Rewrite[] {
  const chains = file.calls.filter((call) => QUERY_METHODS.includes(getCalleeName(call))).map(getChainEnd);
  const templates = file.getIdentifiersIn(["sql", "$queryRaw"]).flatMap((id) => {
    const tag = id.parent?.type === "MemberExpression" ? id.parent : id;
    return tag.parent?.type === "TaggedTemplateExpression" ? tag.parent : [];
  });
  const queries = [...new Set([...chains, ...templates])].filter(
    (query) => !(isCall(query) && getMemberPath(query.callee)[0] === "Promise"),
  );
  return queries.flatMap((query) => matchQuery(query) ?? []);
}
