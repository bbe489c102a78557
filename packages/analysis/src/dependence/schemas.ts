import { resolveInitializer, resolveObjectLiteral } from "../ast/initializers.ts";
import { getCalleeName, getPropertyName, getReceiver, isCall, unwrapExpression } from "../ast/nodes.ts";
import type { CallNode, Node } from "../ast/nodes.ts";
import { resolveTargets } from "../call-graph/targets.ts";
import { getFieldFilter } from "../models/schemas.ts";
import { addSite, createDependence, INDEPENDENT } from "./dependence.ts";
import type { Dependence, Query } from "./dependence.ts";
import { computeDependence } from "./expressions.ts";
import { readExternal } from "./externals.ts";
import { readGetter } from "./functions.ts";
import { readPropertyContent } from "./literals.ts";
import { withAspect, withPath } from "./query.ts";
import { joinSegments } from "./text.ts";

/** Checks whose later arguments are only the message for when they fail. */
const CHECKS = /^(?:min|max|length|regex|gte?|lte?|startsWith|endsWith|includes|multipleOf)$/;
/** Methods whose first or second argument holds options, or is the message for when they fail. */
const OPTIONS_FIRST =
  /^(?:string|number|boolean|date|int|email|url|uuid|datetime|(?:non)?(?:positive|negative)|nonempty)$/;
const OPTIONS_SECOND = /^(?:enum|nativeEnum|literal|array|object|union)$/;
const MESSAGE_KEYS = /^(?:message|error|errorMap|\w{1,20}_error)$/;
/** A schema library runs these callbacks each time that it converts the schema, and writes the result into it. */
const EAGER_CALLBACKS = /^(?:default|prefault|catch|lazy|optional)$/;
const VALIDATION_METHODS = /^(?:refine|superRefine|transform|check|pipe)$/;

/** A validation message is not part of the JSON Schema. */
function readOptions(argument: Node, query: Query): Dependence[] {
  const properties = resolveObjectLiteral(argument)?.properties ?? [];
  return properties.flatMap((property) => {
    const key = getPropertyName(property);
    return property.type === "Property" && !MESSAGE_KEYS.test(key ?? "")
      ? readPropertyContent(key, property.value, query)
      : [];
  });
}

function readEagerCallback(argument: Node, call: CallNode, query: Query): Dependence[] | undefined {
  const [target] = resolveTargets(argument, query.project);
  const isReference = !isCall(unwrapExpression(argument));
  if (target?.kind === "function") return readGetter(target.node, query);
  if (target?.kind !== "external" || !isReference) return undefined;
  const dependences = readExternal({ ...target, node: argument }, withPath(query, [call]));
  return dependences.map((dependence) => ({ ...dependence, isLive: true }));
}

/** The fields of an object schema that `.pick(…)` or `.omit(…)` keeps, if the schema is written out. */
function findKeptFields(call: CallNode, receiver: Node): Node[] | undefined {
  const isKept = getFieldFilter(call);
  const schema = resolveInitializer(receiver);
  const shape = isCall(schema) ? resolveObjectLiteral(schema.arguments[0]) : undefined;
  if (!isKept) return undefined;
  return (shape?.properties ?? []).flatMap((property) =>
    property.type === "Property" && isKept(getPropertyName(property) ?? "") ? property.value : [],
  );
}

/** A call of zod, TypeBox or the like. It depends on what reaches the JSON Schema, which most callbacks do not. */
export function readSchemaCall(call: CallNode, query: Query): Dependence[] {
  const [method, receiver, [first]] = [getCalleeName(call), getReceiver(call), call.arguments];
  if (/^(?:safeP|p)arse/.test(method)) {
    const path = method.startsWith("safe") ? query.path.slice(1) : query.path;
    return first ? computeDependence(first, withPath(query, path)) : INDEPENDENT;
  }
  if (query.path[0] === "shape") {
    return first ? computeDependence(first, withPath(query, query.path.slice(1))) : INDEPENDENT;
  }
  if (query.aspect !== "content") return INDEPENDENT;
  const whole = withAspect(query, "content");
  const optionsIndex = [OPTIONS_FIRST, OPTIONS_SECOND].findIndex((methods) => methods.test(method));
  const written = VALIDATION_METHODS.test(method) ? [] : call.arguments.slice(0, CHECKS.test(method) ? 1 : undefined);
  const segments = written.map((argument, index) => {
    if (index === optionsIndex) return readOptions(argument, whole);
    const dependences =
      (EAGER_CALLBACKS.test(method) && readEagerCallback(argument, call, whole)) || computeDependence(argument, whole);
    return addSite(dependences, {
      kind: /^(?:enum|Enum|picklist)$/.test(method) ? "interpolation" : "field",
      node: argument,
    });
  });
  const isLibrary =
    !receiver ||
    resolveTargets(receiver, query.project).some((target) => target.kind === "external" && !target.path.includes("()"));
  const inherited = isLibrary
    ? []
    : (findKeptFields(call, receiver) ?? [receiver]).map((part) => computeDependence(part, whole));
  const keyword = createDependence({ kind: "text", node: call, length: method.length, isWorded: true });
  return joinSegments([...inherited, keyword, ...segments], call);
}
