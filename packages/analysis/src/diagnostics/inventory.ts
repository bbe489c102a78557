import { getExpressionName } from "../ast/expressions.ts";
import { findProperty, isCall, isFunction } from "../ast/nodes.ts";
import type { Node } from "../ast/nodes.ts";
import { isModuleLevel } from "../ast/scope.ts";
import type { SourceFile } from "../ast/source-file.ts";
import { classifyBySite, isWithinReach } from "../checks/confidence.ts";
import { findLimits } from "../checks/reporting.ts";
import { bindParameters } from "../dependence/callers.ts";
import { isOrderSource } from "../dependence/dependence.ts";
import type { Dependence } from "../dependence/dependence.ts";
import { getTextLength } from "../dependence/text.ts";
import { isAtLeast, joinVariabilities } from "../dependence/variability.ts";
import type { Variability } from "../dependence/variability.ts";
import { findRequests } from "../models/requests.ts";
import type { Project } from "../project/project.ts";
import { getDeclaredBinding, getSinkName, getSinkNode, readSink } from "../sinks/sink.ts";
import type { Evidence, Sink } from "../sinks/sink.ts";
import { findPromptSinks } from "../sinks/system-prompts.ts";
import { findToolSinks, getToolLabel, readFieldSink } from "../sinks/tool-fields.ts";
import { confirmToolList, findToolListSinks } from "../sinks/tool-lists.ts";

/** A definition, tool list, system prompt or history that the analysis found in a file. */
export interface InventoryItem {
  role: "definition" | "tools" | "system-prompt" | "history";
  node: Node;
  /** The name of the tool, or of the function or variable that holds the value. */
  name: string | undefined;
  /** Why the value has its role. */
  evidence: Evidence;
  readonly variability: Variability | "budget-exceeded";
  /** The number of characters of constant text, where the source shows it. */
  readonly textLength: number | undefined;
  /** The calls that could not be resolved and that the value depends on. */
  readonly unresolved: Node[];
}

type Description = Pick<InventoryItem, "role" | "node" | "name" | "evidence">;

/** `readParts` runs only when a field that needs it is read, since a count of the items needs none. */
function createItem(description: Description, readParts: () => Dependence[][], project: Project): InventoryItem {
  let parts: Dependence[][] | undefined;
  const getParts = (): Dependence[][] =>
    (parts ??= readParts().map((part) => bindParameters(part, project, isWithinReach)));
  return {
    ...description,
    get variability() {
      const dependences = getParts().flat();
      const classified = classifyBySite(dependences, project).map(({ variability }) => variability);
      const isUnordered = dependences.some((dependence) => isOrderSource(dependence) && !dependence.sorts);
      const variability = joinVariabilities([...classified, isUnordered ? "process" : "constant"]);
      return findLimits(dependences).length > 0 && !isAtLeast(variability, "process") ? "budget-exceeded" : variability;
    },
    get textLength() {
      return getParts().reduce((sum, part) => sum + getTextLength(part), 0) || undefined;
    },
    get unresolved() {
      const calls = getParts()
        .flat()
        .flatMap(({ source }) => (source.kind === "unknown" && isCall(source.node) ? source.node : []));
      return [...new Set(calls)];
    },
  };
}

/** One item for each value: a sink that only passes on another of the same file is left out. */
function selectDistinct(sinks: Sink[]): Sink[] {
  const values = new Set(sinks.map(({ value }) => value));
  const isRestated = ({ value, evidence }: Sink): boolean => {
    const binding = getDeclaredBinding(value);
    return evidence !== "configuration" && binding !== undefined && !isModuleLevel(binding) && values.size > 1;
  };
  return [...new Map(sinks.filter((sink) => !isRestated(sink)).map((sink) => [getSinkNode(sink), sink])).values()];
}

export function createInventory(file: SourceFile, project: Project): InventoryItem[] {
  const describeSink = (role: InventoryItem["role"], sink: Sink): Description => {
    const { value, evidence, path } = sink;
    const node = isFunction(value) ? value : getSinkNode(sink);
    return { role, node, evidence, name: path.length > 0 ? getExpressionName(node) : getSinkName(sink) };
  };
  const tools = findToolSinks(file, project).filter(({ node }) => node.type !== "AssignmentExpression");
  const hasTools = ({ request, value, row }: Sink): boolean =>
    !row && (request?.body !== value || request.tools !== undefined || !request.options);
  const lists = selectDistinct(findToolListSinks(file, project).filter(hasTools)).flatMap(
    (sink) => confirmToolList(sink, project) ?? [],
  );
  const prompts = selectDistinct(
    findPromptSinks(file, project).filter(({ role, path }) => role === "system-prompt" && path.length === 0),
  );
  const histories = findRequests(file).flatMap(
    ({ options }) =>
      (options && ["messages", "contents"].map((key) => findProperty(options, key)?.value).find(Boolean)) ?? [],
  );
  return [
    ...tools.map((tool) => {
      const evidence = tool.definition?.sdk ? "model" : "content";
      const description = { role: "definition", node: tool.node, name: getToolLabel(tool, project), evidence } as const;
      return createItem(description, () => tool.fields.map((field) => readFieldSink(field, project)), project);
    }),
    ...lists.map((sink) =>
      createItem(describeSink("tools", sink), () => [readSink(sink, "entries", project)], project),
    ),
    ...prompts.map((sink) =>
      createItem(describeSink("system-prompt", sink), () => [readSink(sink, "content", project)], project),
    ),
    ...histories.map((node): InventoryItem => {
      const name = getExpressionName(node);
      return {
        role: "history",
        node,
        name,
        evidence: "model",
        variability: "turn",
        textLength: undefined,
        unresolved: [],
      };
    }),
  ];
}
