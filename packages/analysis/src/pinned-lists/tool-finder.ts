import { getSummaryInstance } from "../interpreter/classes.ts";
import { evaluate } from "../interpreter/expressions.ts";
import { EvaluationContext } from "../interpreter/frame.ts";
import { isTool } from "../interpreter/tools.ts";
import type { Project } from "../project/project.ts";
import { getDefinitions } from "../models/definition-index.ts";
import { getPropertyName } from "../ast/nodes.ts";
import type { Node } from "../ast/nodes.ts";
import { resolveBinding } from "../ast/scope.ts";
import { isExported } from "../module-graph/exports.ts";
import type { SourceFile } from "../ast/source-file.ts";
import { getSentName } from "../serialization/tool-fields.ts";
import type { Member } from "./entries.ts";
import type { OrderList } from "./order-list.ts";
import { findListUses } from "./uses.ts";

export function parseFilesWithWord(project: Project, word: string): SourceFile[] {
  return project.findFilesWithWord(word).flatMap((file) => project.getSourceFile(file) ?? []);
}

function groupByName(tools: Member[]): Map<string | null, Member[]> {
  return Map.groupBy(tools, ({ name }) => name);
}

/** The tools that a file defines, and those that it names by a record's key. */
function findToolsInFile(project: Project, file: SourceFile, requestedNames: Set<string | null>): Member[] {
  const context = new EvaluationContext(project);
  const evaluateTool = (node: Node, key?: string): Member[] => {
    context.resetBudget();
    const frame = context.getFrameAt(node);
    const result = evaluate(node, frame);
    const value = result.kind === "class" ? getSummaryInstance(result) : result;
    const name = isTool(value, frame) ? getSentName(value, key, frame) : undefined;
    return name === undefined ? [] : [{ name, node, value, frame, isConditional: false, isDefinition: true }];
  };
  const keyed = file.objects.flatMap(({ properties }) =>
    properties.filter((part) => requestedNames.has(getPropertyName(part) ?? "")),
  );
  return [
    ...getDefinitions(file, project).flatMap(({ node }) => evaluateTool(node)),
    ...keyed.flatMap((part) => (part.type === "Property" ? evaluateTool(part.value, getPropertyName(part)) : [])),
  ];
}

/** The tools that `list` is seen to order, anywhere in the project. */
function findOrderedTools(list: OrderList): Member[] {
  const { project, file, declaration } = list;
  const binding = declaration.node.type === "VariableDeclarator" ? resolveBinding(declaration.id) : undefined;
  const otherFiles = binding && !isExported(binding) ? [] : parseFilesWithWord(project, declaration.name);
  return [...new Set([file, ...otherFiles])]
    .flatMap((source) => findListUses(project, source, declaration.name))
    .flatMap((use) => (use.list === list ? use.tools : []));
}

/** Returns a function from a name in `list` to the tools that the list orders under it, or else any with that name. */
export function createToolFinder(list: OrderList): (name: string) => Member[] {
  const { project } = list;
  const requestedNames = new Set(list.names);
  const toolsByFile = new Map<SourceFile, Map<string | null, Member[]>>();
  const getDefinedTools = (source: SourceFile): Map<string | null, Member[]> =>
    toolsByFile.getOrInsertComputed(source, () => groupByName(findToolsInFile(project, source, requestedNames)));
  let orderedTools: Map<string | null, Member[]> | undefined;
  return (name) =>
    (orderedTools ??= groupByName(findOrderedTools(list))).get(name) ??
    parseFilesWithWord(project, name).flatMap((source) => getDefinedTools(source).get(name) ?? []);
}
