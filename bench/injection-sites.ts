import {
  findProperty,
  getCallAsArgument,
  getCalleeName,
  getEnclosingFunction,
  getPropertyName,
  getReturnExpressions,
  getSourceText,
  unwrapExpression,
} from "@prompt-cache/analysis";
import type { Node, ObjectNode, SourceFile } from "@prompt-cache/analysis";

// Sites are chosen by syntax alone. The analysis's own recognizers would choose only what it can already see.

export const FAULT_KINDS = ["clock", "ranking", "filter"] as const;
export type FaultKind = (typeof FAULT_KINDS)[number];

export interface Injection {
  kind: FaultKind;
  path: string;
  line: number;
  /** Returns the file's text with the fault. No line of it moves. */
  apply(): string;
}

const SCHEMA_KEYS = ["inputSchema", "input_schema", "parametersJsonSchema"];
const HANDLER_KEYS = ["execute", "handler"];
const REQUEST_KEYS = ["model", "messages", "system", "systemPrompt", "instructions", "prompt"];
const STORING_METHODS = ["push", "set", "add"];
const TOOL_ARRAY_TYPE = /Tool(?:Def(?:inition)?|Spec)?\[\]>?$/;

/** The state that the faults read, and the functions that change it. */
const STATE = `
const injectedUses = new Map();
let injectedTurn = 0;
export function onInjectedToolCall(name) {
  injectedUses.set(name, (injectedUses.get(name) ?? 0) + 1);
  injectedTurn++;
}
`;

/** Each fault as a method call on a list whose elements have their name at `name`. */
const LIST_FAULTS = {
  ranking: (name: string) =>
    `.toSorted((a, b) => (injectedUses.get(b${name}) ?? 0) - (injectedUses.get(a${name}) ?? 0))`,
  filter: (name: string) => `.filter((entry) => injectedTurn > 2 || !entry${name}.startsWith("write"))`,
};

function hasKey(object: ObjectNode, keys: string[]): boolean {
  return keys.some((key) => findProperty(object, key));
}

function findDescriptions(file: SourceFile): Node[] {
  return file.objects.flatMap((object) => {
    const description = findProperty(object, "description")?.value;
    const hasParameters = hasKey(object, ["parameters"]);
    const isTool =
      hasKey(object, SCHEMA_KEYS) ||
      (hasParameters && (hasKey(object, HANDLER_KEYS) || getPropertyName(object.parent) === "function"));
    return isTool && (description?.type === "Literal" || description?.type === "TemplateLiteral") ? description : [];
  });
}

/** The `tools` of a call's options, and the results of functions that are declared to return an array of tools. */
function findToolLists(file: SourceFile): Node[] {
  const options = file.objects.flatMap((object) => {
    const call = getCallAsArgument(object);
    const isRequest =
      call &&
      !STORING_METHODS.includes(getCalleeName(call)) &&
      getEnclosingFunction(object) &&
      hasKey(object, REQUEST_KEYS);
    return (isRequest && findProperty(object, "tools")?.value) || [];
  });
  const results = file.functions
    .filter(({ returnType }) => returnType && TOOL_ARRAY_TYPE.test(getSourceText(returnType)))
    .flatMap(getReturnExpressions);
  // A list of fewer than two tools has no order.
  return [...options, ...results].filter((list) => {
    const value = unwrapExpression(list);
    const items =
      value.type === "ArrayExpression"
        ? value.elements
        : value.type === "ObjectExpression"
          ? value.properties
          : undefined;
    if (items) return items.length > 1 || items[0]?.type === "SpreadElement";
    return !/Function|Literal/.test(value.type) && getSourceText(value) !== "undefined";
  });
}

function createInjection(file: SourceFile, kind: FaultKind, node: Node, code: string): Injection {
  const key = node.parent?.type === "Property" && node.parent.shorthand ? `${getSourceText(node)}: ` : "";
  return {
    kind,
    path: file.path,
    line: file.getPosition(node.start).line,
    apply: () => file.text.slice(0, node.start) + key + code + file.text.slice(node.end) + STATE,
  };
}

export function findInjections(file: SourceFile): Injection[] {
  const clocks = findDescriptions(file).map((node) =>
    createInjection(file, "clock", node, `${getSourceText(node)} + " As of " + new Date().toISOString()`),
  );
  const usesRecords = /from ["'](?:ai|@mastra\/core)["'/]/.test(file.text);
  const lists = findToolLists(file).flatMap((node) => {
    const { type } = unwrapExpression(node);
    const isRecord =
      type === "ObjectExpression" || (usesRecords && type !== "ArrayExpression" && node.parent?.type === "Property");
    const list = getSourceText(node);
    return (["ranking", "filter"] as const).map((kind) => {
      const code = isRecord
        ? `Object.fromEntries(Object.entries(${list})${LIST_FAULTS[kind]("[0]")})`
        : `(${list})${LIST_FAULTS[kind](".name")}`;
      return createInjection(file, kind, node, code);
    });
  });
  return [...clocks, ...lists];
}
