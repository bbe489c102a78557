import { ELEMENT, resolveAccessPath } from "../ast/access-paths.ts";
import { getBindingImport } from "../ast/imports.ts";
import {
  findAncestor,
  findProperty,
  getCalleeName,
  getMemberPath,
  getPropertyName,
  getReceiver,
  isCall,
  isClass,
  someNode,
  unwrapExpression,
} from "../ast/nodes.ts";
import type { Node } from "../ast/nodes.ts";
import { findTypeBinding, resolveBinding } from "../ast/scope.ts";
import { findLocalMutations, getAssignedValues, getOwnFieldName, isSameVariable } from "../ast/slices.ts";
import { getSourceFile } from "../ast/source-file.ts";
import { matchesHeuristic } from "../heuristics/heuristics.ts";
import { MESSAGE_TYPES } from "../models/histories.ts";
import { getTypeNames } from "../models/sdk-types.ts";
import { findExport, resolveProjectImport } from "../module-graph/exports.ts";
import type { Project } from "../project/project.ts";

const MAX_TYPE_DEPTH = 4;
const MAX_COPY_DEPTH = 4;
/** Methods whose result has the receiver's elements, or one value for each. */
export const LIST_METHODS =
  /^(?:map|flatMap|flat|filter|slice|concat|reverse|toReversed|sort|toSorted|toSpliced|with)$/;

/** Why a list is taken for a history, strongest first. */
export type HistoryEvidence = "type" | "content" | "name";

function resolveTypeDeclaration(name: string, node: Node, project: Project): Node | undefined {
  const binding = findTypeBinding(name, node);
  const imported = binding && getBindingImport(binding);
  if (!imported) return binding?.declaration;
  const file = resolveProjectImport(project, imported.specifier, node);
  const found = file && findExport(project, file, imported.path[0] ?? "");
  return found && "local" in found ? findTypeBinding(found.local, found.node)?.declaration : undefined;
}

/** Whether a type is an SDK's message type or has a `role`, alone or as the element of a collection or promise. */
function isMessageType(type: Node, project: Project, depth = 0): boolean {
  const matches = (node: Node): boolean => {
    if (node.type === "TSPropertySignature") return getPropertyName(node) === "role";
    if (node.type !== "TSTypeReference" && node.type !== "TSInterfaceHeritage") return false;
    const names = getTypeNames(node.type === "TSTypeReference" ? node.typeName : node.expression);
    if (MESSAGE_TYPES.test(names.at(-1) ?? "")) return true;
    const declaration =
      depth < MAX_TYPE_DEPTH && names.length === 1
        ? resolveTypeDeclaration(names[0] as string, node, project)
        : undefined;
    return declaration !== undefined && !isClass(declaration) && isMessageType(declaration, project, depth + 1);
  };
  return someNode(type, matches, (node) => !/^TS(?:Property|Method)Signature$|^TSFunctionType$/.test(node.type));
}

function getDeclaredType(list: Node): Node | undefined {
  const name = getOwnFieldName(list);
  const declaration = name
    ? findAncestor(list, isClass)?.body.body.find((member) => getPropertyName(member) === name)
    : resolveBinding(list)?.id;
  return (declaration && "typeAnnotation" in declaration && declaration.typeAnnotation) || undefined;
}

/** Whether the file puts an object with a `role` in `list`, or reads the `role` of an element. */
function holdsRoles(list: Node): boolean {
  const isMessage = (node: Node): boolean =>
    node.type === "ObjectExpression" && findProperty(node, "role") !== undefined;
  if (
    findLocalMutations(list).some((mutation) => mutation.kind === "method" && mutation.call.arguments.some(isMessage))
  ) {
    return true;
  }
  return getSourceFile(list)
    .getIdentifiers("role")
    .some(
      ({ parent }) =>
        parent?.type === "MemberExpression" &&
        resolveAccessPath(parent).steps.some(({ node, keys }) => keys[0] === ELEMENT && isSameVariable(node, list)),
    );
}

/** The lists that `list` is, or is computed from. */
function getSourceLists(list: Node, depth = 0): Node[] {
  const node = unwrapExpression(list);
  let sources: (Node | null | undefined)[];
  if (node.type === "AwaitExpression") sources = [node.argument];
  else if (node.type === "ArrayExpression") {
    sources = node.elements.map((element) => (element?.type === "SpreadElement" ? element.argument : undefined));
  } else if (node.type === "ConditionalExpression") sources = [node.consequent, node.alternate];
  else if (node.type === "LogicalExpression") sources = [node.left, node.right];
  else if (isCall(node)) sources = [LIST_METHODS.test(getCalleeName(node)) ? getReceiver(node) : node.arguments[0]];
  else sources = getAssignedValues(node).slice(0, 2);
  return [
    node,
    ...sources.flatMap((source) => (source && depth < MAX_COPY_DEPTH ? getSourceLists(source, depth + 1) : [])),
  ];
}

/** Whether `list`, or a list that it is computed from, is named like a history. */
export function hasHistoryName(list: Node): boolean {
  return getSourceLists(list).some((source) =>
    matchesHeuristic("history", getMemberPath(isCall(source) ? source.callee : source).at(-1)),
  );
}

/** The strongest evidence that `list` holds the messages of a conversation. */
export function getHistoryEvidence(list: Node, project: Project): HistoryEvidence | undefined {
  const sources = getSourceLists(list);
  if (sources.map(getDeclaredType).some((type) => type && isMessageType(type, project))) return "type";
  if (sources.some(holdsRoles)) return "content";
  return hasHistoryName(list) ? "name" : undefined;
}
