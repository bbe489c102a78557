import { ELEMENT, resolveAccessPath } from "../../ast/access-paths.ts";
import { findEnclosingIterations, getListOfLastElement, getListOfLastIndex } from "../../ast/iterations.ts";
import {
  findAncestor,
  getCalleeName,
  getPropertyName,
  getReturnExpressions,
  isCall,
  unwrapExpression,
} from "../../ast/nodes.ts";
import type { Node } from "../../ast/nodes.ts";
import { getPredicates, isEquality } from "../../ast/predicates.ts";
import { resolveBinding } from "../../ast/scope.ts";
import { findLocalMutations } from "../../ast/slices.ts";
import { encloses, getSourceFile } from "../../ast/source-file.ts";
import { isDeferredFunction } from "../../ast/callbacks.ts";
import { findFields, findMarkerRemovals } from "../../models/markers.ts";
import type { MarkerSite } from "../../models/markers.ts";
import type { Request } from "../../models/requests.ts";
import { DEFERRED_KEYS } from "../../models/sdk-models.ts";
import { resolveConstant } from "../../module-graph/constant-values.ts";
import type { Project } from "../../project/project.ts";
import { resolveFunction } from "../../call-graph/function-uses.ts";
import type { Violation } from "../violation.ts";

const MAX_DEPTH = 6;

/** The property that defers `tool`. With `isCertain`, only an unconditional `true` counts. */
function findDeferral(tool: Node, project: Project, isCertain: boolean, depth = 0): Node | undefined {
  const value = resolveConstant(tool, project);
  const search = (nodes: Node[]): Node | undefined =>
    depth < MAX_DEPTH
      ? nodes
          .values()
          .map((node) => findDeferral(node, project, isCertain, depth + 1))
          .find(Boolean)
      : undefined;
  if (value.type === "ConditionalExpression" && !isCertain) return search([value.consequent, value.alternate]);
  if (value.type === "LogicalExpression" && !isCertain) return search([value.right]);
  if (value.type !== "ObjectExpression") return undefined;
  const own = value.properties.findLast((property) => DEFERRED_KEYS.includes(getPropertyName(property) ?? ""));
  if (own?.type !== "Property") {
    return search(value.properties.flatMap((property) => (property.type === "SpreadElement" ? property.argument : [])));
  }
  const flag = unwrapExpression(own.value);
  return (flag.type === "Literal" ? flag.value === true : !isCertain) ? own : undefined;
}

/** The expressions that give the elements of `list`, in order. Undefined stands for elements that cannot be seen. */
function getElements(list: Node, project: Project, depth = 0): (Node | undefined)[] {
  const value = resolveConstant(list, project);
  const pushed = findLocalMutations(unwrapExpression(list)).flatMap((mutation) =>
    mutation.kind === "method" && mutation.path.length === 0 && mutation.method === "push"
      ? mutation.call.arguments
      : [],
  );
  const expand = (element: Node | null): (Node | undefined)[] =>
    element?.type !== "SpreadElement"
      ? [element ?? undefined]
      : depth < MAX_DEPTH
        ? getElements(element.argument, project, depth + 1)
        : [undefined];
  const argument = isCall(value) && getCalleeName(value) === "map" ? value.arguments[0] : undefined;
  const callback = argument && resolveFunction(argument, project);
  const initial =
    value.type === "ArrayExpression"
      ? value.elements.flatMap(expand)
      : callback
        ? getReturnExpressions(callback)
        : [undefined];
  return [...initial, ...pushed.flatMap(expand)];
}

/** The list whose last element gets the marker. */
function findMarkedList({ node, target }: MarkerSite): Node | undefined {
  const [iteration] = findEnclosingIterations(node);
  if (iteration) {
    const isLastTest = getPredicates(node, iteration.scope).some(
      ({ test }) => isEquality(test) && [test.left, test.right].some(getListOfLastIndex),
    );
    if (isLastTest) return iteration.list;
  }
  const copied =
    node.parent?.type === "ObjectExpression"
      ? node.parent.properties.find(({ type }) => type === "SpreadElement")
      : undefined;
  const tool = target ?? (copied?.type === "SpreadElement" ? copied.argument : undefined);
  return tool && getListOfLastElement(tool);
}

/** Whether `list` is the `tools` of a request body from a client: a parameter whose own markers `scope` removes. */
function isClientToolList(list: Node, scope: Node): boolean {
  const { root, steps } = resolveAccessPath(list);
  const keys = steps.at(-1)?.keys ?? [];
  const isFromParameter =
    resolveBinding(root)?.kind === "parameter" && keys.at(-1) === "tools" && !keys.includes(ELEMENT);
  return isFromParameter && findMarkerRemovals(getSourceFile(list)).some((removal) => encloses(scope, removal));
}

function createViolation(fault: "deferred" | "untested-deferral", { node }: MarkerSite, source: Node): Violation {
  const trace = [
    {
      node: source,
      message: fault === "deferred" ? "the tool is deferred here" : "the client's last tool can be deferred",
    },
    { node, message: "and is marked here" },
  ];
  return {
    kind: "marker",
    fault,
    causeNode: node,
    sinkNode: node,
    subject: source,
    related: fault === "deferred" ? [source] : [],
    trace,
    impact: "rejected",
  };
}

/** A marker on a deferred tool, or on a list's last tool with no test of whether that is deferred. */
export function checkDeferredMarker(site: MarkerSite, project: Project): Violation[] {
  const own = findDeferral(site.target ?? (site.node.parent as Node), project, true);
  if (own) return [createViolation("deferred", site, own)];
  const list = findMarkedList(site);
  const file = getSourceFile(site.node);
  const scope = findAncestor(site.node, isDeferredFunction) ?? file.program;
  const isDeferralTest = (field: Node): boolean =>
    encloses(scope, field) &&
    (field.type === "MemberExpression"
      ? !findAncestor(field, (outer) => DEFERRED_KEYS.includes(getPropertyName(outer) ?? ""))
      : false);
  if (!list || findFields(file, DEFERRED_KEYS).some(isDeferralTest)) return [];
  const last = getElements(list, project).at(-1);
  const deferral = last && findDeferral(last, project, false);
  if (deferral) return [createViolation("deferred", site, deferral)];
  return isClientToolList(list, scope) ? [createViolation("untested-deferral", site, list)] : [];
}

/** A request in which every tool is deferred, which leaves none to search for the others. */
export function checkAllDeferred(request: Request, project: Project): Violation[] {
  const { tools } = request;
  const deferrals = tools ? getElements(tools, project).map((tool) => tool && findDeferral(tool, project, true)) : [];
  const [first] = deferrals;
  if (!tools || !first || !deferrals.every(Boolean)) return [];
  const trace = [
    { node: first, message: "every tool is deferred" },
    { node: tools, message: "and sent here" },
  ];
  return [
    {
      kind: "marker",
      fault: "all-deferred",
      causeNode: tools,
      sinkNode: tools,
      subject: tools,
      request,
      trace,
      impact: "rejected",
    },
  ];
}
