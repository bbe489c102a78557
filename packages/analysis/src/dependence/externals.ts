import { ELEMENT } from "../ast/access-paths.ts";
import { resolveInitializer } from "../ast/initializers.ts";
import { getCalleeName, getMemberPath, getReceiver, getStringValue, isCall } from "../ast/nodes.ts";
import type { CallNode, Node } from "../ast/nodes.ts";
import { getSourceFile } from "../ast/source-file.ts";
import { resolveTargets } from "../call-graph/targets.ts";
import type { ExternalTarget } from "../call-graph/targets.ts";
import type { Transfer } from "../models/flow-model.ts";
import { findRow, getFlowRows, getMemberRowNames } from "../models/flow-rows.ts";
import { BUN_TYPE_PACKAGES, readsGitState } from "../models/platform/node.ts";
import { SCHEMA_LIBRARIES } from "../models/schemas.ts";
import {
  classifyQuery,
  findUnorderedRelation,
  hasFixedOrder,
  isMcpListing,
  LIST_FIELDS,
} from "../models/unordered-sources.ts";
import { addSite, createSource, INDEPENDENT, isOrderSource, toValue } from "./dependence.ts";
import type { Dependence, Query, SourceKind } from "./dependence.ts";
import { computeDependence, readValues } from "./expressions.ts";
import { readKeys, readListEntries, readMapped, readPairs, readSorted, readSubset } from "./list-methods.ts";
import { withAspect, withPath } from "./query.ts";
import { readSchemaCall } from "./schemas.ts";
import { fillTemplate, joinSegments } from "./text.ts";

/** The part that `query` names of a value that a model row describes. */
export function readSource(kind: SourceKind, node: Node, { path, aspect }: Query): Dependence[] {
  const dependences = createSource(kind, node);
  if (!isOrderSource(dependences[0] as Dependence)) return dependences;
  const isList = aspect !== "value" && path.every((step) => typeof step === "string" && LIST_FIELDS.test(step));
  if (!isList) return createSource("unknown", node);
  return kind === "listing" && hasFixedOrder(node) ? createSource("dynamic-entries", node) : dependences;
}

/** A global or a third party's export, read without a call. */
export function readExternal({ module, path, node }: Omit<ExternalTarget, "kind">, query: Query): Dependence[] {
  const members = [...path, ...query.path.map((step) => (typeof step === "string" ? step : "()"))];
  const kind = findRow(getFlowRows(query.project.config).sources, getMemberRowNames(module, members));
  return kind ? readSource(kind, node, withAspect(query, query.aspect)) : createSource("unknown", node);
}

/** A Map or a record that is made from pairs. A Map is also iterated as pairs. */
function readFromEntries(pairs: Node, query: Query): Dependence[] {
  const [step, ...path] = query.path;
  if (step === undefined) return computeDependence(pairs, query);
  return computeDependence(
    pairs,
    withPath(query, [ELEMENT, ...(path[0] === "0" || path[0] === "1" ? path : ["1", ...path])]),
  );
}

/** The part of a path that was joined on last, or else the whole. */
function getPathTail(path: Node): Node {
  const value = resolveInitializer(path);
  return (isCall(value) && /^(?:join|resolve)$/.test(getCalleeName(value)) && value.arguments.at(-1)) || path;
}

function applyTransfer(transfer: Transfer, call: CallNode, query: Query): Dependence[] {
  const [first, second] = call.arguments;
  if (!first || transfer === "constant") return INDEPENDENT;
  const [step, field, ...path] = query.path;
  switch (transfer) {
    case "identity":
      return computeDependence(first, query);
    case "values":
      return computeDependence(first, step === undefined ? query : withPath(query, [ELEMENT, ...query.path.slice(1)]));
    case "merge":
      return call.arguments.flatMap((argument) => computeDependence(argument, query));
    case "keys":
      return readKeys(first, query);
    case "entries":
      return readPairs(first, query);
    case "from-entries":
      return readFromEntries(first, query);
    case "settled":
      return step === undefined || field === "value"
        ? computeDependence(first, withPath(query, step ? [step, ...path] : []))
        : INDEPENDENT;
    case "map":
      return readMapped(first, second, query);
    case "filter":
      return readSubset(first, call.arguments.slice(1), call, query);
    case "pick":
      return readSubset(first, call.arguments.slice(1), call, query).filter((dependence) => !isOrderSource(dependence));
    case "sort": {
      const isShuffledText = query.aspect === "content" && getMemberPath(call.callee).includes("shuffle");
      return [...readSorted(first, call, query), ...(isShuffledText ? createSource("random", call) : [])];
    }
    case "sort-last":
      return readSorted(call.arguments.at(-1) as Node, call, query);
    case "path-tail":
      return fillTemplate(undefined, [getPathTail(first)], call, query);
    case "text":
      return readTextFunction(call, query);
  }
}

function readTextFunction(call: CallNode, query: Query): Dependence[] {
  const [first] = call.arguments;
  const texts = call.arguments.map((argument) => getStringValue(argument));
  // With no absolute part, a path starts at the working directory.
  if (getCalleeName(call) === "resolve" && texts.every((text) => text !== undefined && !/^(?:[/\\]|\w:)/.test(text))) {
    return createSource("process", call);
  }
  if (getCalleeName(call) === "stringify" && first) {
    if (query.path.length > 0) return computeDependence(first, query);
    const content = computeDependence(first, withAspect(query, "content"));
    return query.aspect === "value"
      ? toValue(content)
      : query.aspect === "entries"
        ? readListEntries(first, query)
        : addSite(content, { kind: "interpolation", node: first });
  }
  const receiver = getReceiver(call) ?? call.callee;
  const template = isCall(resolveInitializer(receiver)) ? receiver : undefined;
  const parts = [...call.arguments, ...(template ? [template] : [])];
  return query.aspect === "content"
    ? joinSegments(
        parts.map((part) => computeDependence(part, withAspect(query, "content"))),
        call,
      )
    : readValues(parts, query);
}

/** A call that a model describes, or undefined if none does. */
export function readModelledCall(
  call: CallNode,
  external: ExternalTarget | undefined,
  query: Query,
): Dependence[] | undefined {
  if (external && SCHEMA_LIBRARIES.test(external.module)) return readSchemaCall(call, query);
  const rows = getFlowRows(query.project.config);
  const names = external ? getMemberRowNames(external.module, [...external.path, "()"]) : [];
  // The result of a method of a row's result is computed from that, so only its own row counts.
  const ownNames = external?.path.includes("()") ? names.slice(0, 1) : names;
  const kind = findRow(rows.sources, ownNames);
  if (kind === "clock" && call.arguments.length > 0) return applyTransfer("text", call, query);
  if (kind) return readSource(kind, call, query);
  const isCompiledTemplate = external?.path.at(-1) === "()" && findRow(rows.transfers, names) === "text";
  const transfer = isCompiledTemplate ? "text" : findRow(rows.transfers, ownNames);
  if (transfer) return applyTransfer(transfer, call, query);
  if (readsGitState(call)) return createSource("live", call);
  if (isMcpListing(call, external?.module)) return readSource("listing", call, query);
  if (/^readdir(?:Sync)?$/.test(getCalleeName(call))) {
    if (query.path.length > 0 || query.aspect === "value") return createSource("unknown", call);
    // Node sorts a directory's entries. Bun returns them in the file system's order.
    const isBun = BUN_TYPE_PACKAGES.some((name) => query.project.hasDependency(name, getSourceFile(call).path));
    return createSource(isBun ? "directory" : "dynamic-entries", call);
  }
  return readDatabaseCall(call, external, query);
}

function readDatabaseCall(
  call: CallNode,
  external: ExternalTarget | undefined,
  query: Query,
): Dependence[] | undefined {
  const [step] = query.path;
  const relation = typeof step === "string" && query.path.length === 1 ? findUnorderedRelation(call, step) : undefined;
  if (relation) return readSource("rows", relation, withAspect(query, query.aspect));
  const [criterion] = call.arguments;
  // An array is sorted by a function. A query is sorted by a field's name, or an object of those.
  if (
    /^(?:sort|orderBy)$/.test(getCalleeName(call)) &&
    criterion &&
    external?.module !== "lodash" &&
    /^(?:ObjectExpression|Literal|MemberExpression|CallExpression)$/.test(criterion.type)
  ) {
    const isComparator = resolveTargets(criterion, query.project).some(({ kind }) => kind === "function");
    const isQuery =
      getCalleeName(call) === "orderBy" || criterion.type === "ObjectExpression" || criterion.type === "Literal";
    if (isQuery && !isComparator) return createSource("dynamic-entries", call);
  }
  if (
    /^(?:map|flatMap|filter|sort|toSorted|reverse|toReversed|slice|concat|join|reduce|then|catch|some|every|includes)$/.test(
      getCalleeName(call),
    )
  ) {
    return undefined;
  }
  const kind = classifyQuery(call, external?.module);
  return kind && readSource(kind, call, query);
}
