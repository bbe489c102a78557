import { isDeferredFunction } from "../../ast/callbacks.ts";
import { findEnclosingIterations, getCallbackIteration } from "../../ast/iterations.ts";
import type { Iteration } from "../../ast/iterations.ts";
import {
  findAncestor,
  findProperty,
  getCallAsArgument,
  getCallAsCallee,
  getCalleeName,
  getPropertyName,
  getRootObject,
  getReturnExpressions,
  getStringValue,
  isCall,
  isFunction,
  skipParentWrappers,
  someNode,
} from "../../ast/nodes.ts";
import type { CallNode, Node, ObjectNode } from "../../ast/nodes.ts";
import { getImportPath } from "../../ast/imports.ts";
import { resolveInitializer } from "../../ast/initializers.ts";
import { resolveBinding } from "../../ast/scope.ts";
import type { Binding } from "../../ast/scope.ts";
import { encloses, getSourceFile } from "../../ast/source-file.ts";
import { someInSlice } from "../../ast/slices.ts";
import type { SourceFile } from "../../ast/source-file.ts";
import { isHandler } from "../../models/definitions.ts";
import { BLOCK_TYPE, CONTENT_KEYS, SIGNING_TIME_KEYS, URL_KEYS, URL_SIGNERS } from "../../models/histories.ts";
import { resolveTargets } from "../../call-graph/targets.ts";
import { computeDependence } from "../../dependence/expressions.ts";
import type { Project } from "../../project/project.ts";
import { getHistoryEvidence } from "../../sinks/histories.ts";
import { findFunctionUses, resolveFunction } from "../../call-graph/function-uses.ts";
import { matchesHeuristic } from "../../heuristics/heuristics.ts";
import { isQuantized } from "./boundaries.ts";
import { getEditedList } from "./content-edits.ts";
import type { Rewrite } from "./rewrite.ts";

const MAX_CALL_DEPTH = 2;
const SENT_KEYS = new Set([...CONTENT_KEYS, ...URL_KEYS]);

/** Whether `node` reads a clock or a random value itself: it calls a global or a package, with constant arguments. */
export function isVolatileCall(node: Node, project: Project): boolean {
  if (!isCall(node) || !node.arguments.every(({ type }) => type === "Literal")) return false;
  // Resolving a local variable or a relative import would parse other files, to no purpose.
  const root = getRootObject(node.callee);
  const isGlobal = root.type === "Identifier" && !resolveBinding(root);
  if (!isGlobal && getImportPath(root)?.specifier.startsWith(".") !== false) return false;
  if (resolveTargets(node.callee, project)[0]?.kind !== "external") return false;
  return computeDependence(node, { project, path: [], aspect: "content" }).some(
    ({ source }) => source.node === node && (source.kind === "clock" || source.kind === "random"),
  );
}

function signsUrl(call: CallNode): boolean {
  return (
    URL_SIGNERS.includes(getCalleeName(call)) &&
    !someNode(call, (node) => SIGNING_TIME_KEYS.includes(getPropertyName(node) ?? ""))
  );
}

/** Whether `node` is only a default, as in `id ?? randomUUID()`, a test, or a field that the model does not read. */
function isIncidental(node: Node): boolean {
  for (let child = node; child.parent && !/Statement$|Declarator$/.test(child.parent.type); child = child.parent) {
    const { parent } = child;
    if (parent.type === "LogicalExpression" && parent.operator !== "&&" && parent.right === child) return true;
    if (parent.type === "ConditionalExpression" && parent.test === child) return true;
    if (parent.type === "Property") return !SENT_KEYS.has(getPropertyName(parent) ?? "");
  }
  return false;
}

/** The call that gives `value` a new result on each run. Functions of other files are entered only for a URL. */
function findSource(value: Node, isUrl: boolean, project: Project, depth = 0): Node | undefined {
  let source: Node | undefined;
  const isSource = (node: Node): boolean => {
    if (!isCall(node) || isIncidental(node)) return false;
    const callee = isUrl ? resolveFunction(node.callee, project) : resolveInitializer(node.callee);
    if (!isFunction(callee)) {
      source = isVolatileCall(node, project) || signsUrl(node) ? node : undefined;
    } else if (
      depth < MAX_CALL_DEPTH &&
      !someNode(callee, (inner) => inner.type === "Identifier" && matchesHeuristic("cache", inner.name))
    ) {
      const inner = getReturnExpressions(callee)
        .map((result) => findSource(result, isUrl, project, depth + 1))
        .find(Boolean);
      source = inner && (getSourceFile(inner) === getSourceFile(node) ? inner : node);
    }
    return source !== undefined;
  };
  const fn = findAncestor(value, isDeferredFunction);
  // What the stored messages hold was computed once.
  const isBarrier = ({ scope, name }: Binding): boolean =>
    !fn || !encloses(fn, scope) || matchesHeuristic("history", name);
  return someInSlice(value, isSource, { isBarrier }) && !isQuantized(value) ? source : undefined;
}

/** Whether `object` is a message or a content block, or a copy of one. */
function isMessageOrBlock(object: ObjectNode): boolean {
  const type = getStringValue(findProperty(object, "type")?.value);
  const role = findProperty(object, "role")?.value;
  // A message with a constant role is a new one.
  if (role) return getStringValue(role) === undefined;
  return type === undefined ? object.properties[0]?.type === "SpreadElement" : BLOCK_TYPE.test(type);
}

/** The conversion of a history that evaluates `node` once for each message or part, on every turn. */
function findConversion(node: Node, project: Project, depth = 0): Pick<Rewrite, "list" | "results"> | undefined {
  const matchIteration = (iteration: Iteration | undefined): Pick<Rewrite, "list" | "results"> | undefined => {
    const list = iteration?.list;
    if (!list || !getHistoryEvidence(list, project)) return undefined;
    return {
      list,
      results: isCall(iteration.node) ? [iteration.node] : getEditedList(node, list, false, iteration).results,
    };
  };
  const own = findEnclosingIterations(node).toReversed().values().map(matchIteration).find(Boolean);
  const fn = findAncestor(node, isDeferredFunction);
  if (own || !fn || depth > MAX_CALL_DEPTH) return own;
  const matchUse = (use: Node): Pick<Rewrite, "list" | "results"> | undefined => {
    const { parent } = skipParentWrappers(use);
    const converter =
      getPropertyName(parent) === "convertDataPart" ? getCallAsArgument(parent?.parent as Node) : undefined;
    if (converter) return { list: undefined, results: [converter] };
    const [iteration, call] = [getCallbackIteration(use, fn), getCallAsCallee(use)];
    const outer = iteration?.node ?? (call?.arguments.length ? call : undefined);
    return matchIteration(iteration) ?? (outer && findConversion(outer, project, depth + 1));
  };
  return findFunctionUses(fn, project).values().map(matchUse).find(Boolean);
}

/** Content of stored messages that is computed from a clock, a random value or a signature each time they are converted. */
export function findVolatileContent(file: SourceFile, project: Project): Rewrite[] {
  return file.objects.filter(isMessageOrBlock).flatMap((object) =>
    object.properties.flatMap((property): Rewrite[] => {
      const isSent = property.type === "Property" && SENT_KEYS.has(getPropertyName(property) ?? "");
      const source = isSent
        ? findSource(property.value, URL_KEYS.includes(getPropertyName(property) ?? ""), project)
        : undefined;
      // A handler runs once for each tool call, and its result is stored.
      const conversion = source && !findAncestor(object, isHandler) && findConversion(object, project);
      return source && conversion ? [{ fault: "volatile", node: source, ...conversion }] : [];
    }),
  );
}
