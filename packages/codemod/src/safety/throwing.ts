import {
  encloses,
  findProperty,
  getCallAsCallee,
  getCalleeName,
  getDefinitionAt,
  getImportPath,
  getMemberPath,
  getPropertyName,
  getReceiver,
  getReturnExpressions,
  getSourceText,
  getStringValue,
  isCall,
  isFunction,
  isReference,
  matchSdkHelper,
  resolveBinding,
  walk,
} from "@prompt-cache/analysis";
import type { CallNode, Node, Project } from "@prompt-cache/analysis";
import { getReceivingCalleeName } from "../ast/nodes.ts";
import { getSourcePackage, isSchema, isSchemaFunction } from "../values/kinds.ts";
import { resolveConstantExpression } from "../values/resolve.ts";
import { ITERATORS, splitWords } from "./built-ins.ts";
import { findFirstReason } from "./skip-reason.ts";
import type { SkipReason } from "./skip-reason.ts";

const MAX_DEPTH = 32;

/** The parts of zod that OpenAI's strict mode is known to take. A test converts each. */
export const STRICT = new Set([
  ...splitWords("object strictObject string number int boolean null literal enum nativeEnum array"),
  ...splitWords("nullable nullish default describe strict extend min max length nonempty"),
  ...splitWords("positive nonnegative gt gte lt lte email url uuid datetime regex"),
]);
/** Those that have a JSON Schema. */
export const CONVERTIBLE = new Set([
  ...STRICT,
  ...splitWords("optional any unknown union discriminatedUnion or record partial passthrough refine trim"),
]);
/** Methods that throw on a schema with refinements. */
const RESHAPERS = new Set(splitWords("pick omit partial required extend merge"));
const REFINERS = new Set(splitWords("refine superRefine check"));
/** A schema's built-in methods. Any other comes from a plugin, and exists only after that is initialized. */
const METHODS = new Set([
  ...CONVERTIBLE,
  ...RESHAPERS,
  ...REFINERS,
  ...splitWords("and transform overwrite pipe prefault catch readonly brand meta nonoptional exactOptional unwrap"),
  ...splitWords("keyof catchall loose strip safeExtend deepPartial extract exclude rest toJSONSchema toJsonSchema"),
  ...splitWords("includes startsWith endsWith lowercase uppercase toLowerCase toUpperCase normalize"),
  ...splitWords(
    "date time duration base64 cuid cuid2 ulid nanoid emoji ip negative nonpositive multipleOf step finite safe",
  ),
]);
/** The options for which the Agents SDK's `tool` never throws. */
const PLAIN_OPTIONS = /^(name|description|parameters|execute|strict|needsApproval|isEnabled|errorFunction)$/;

/**
 * The nodes evaluated for `root`, including the functions that it calls and, with `constants`, the constants that it
 * reads.
 */
export function collectEvaluatedNodes(project: Project, root: Node, { constants = false } = {}): Node[] {
  const nodes: Node[] = [];
  const parts = new Set([root]);
  for (const part of parts) {
    walk(part, (node) => {
      const isMapped = ITERATORS.has(getReceivingCalleeName(node));
      // A handler or refinement does not run yet, but a getter does as its schema is converted.
      if (node !== part && isFunction(node) && !isMapped) return constants && node.parent?.type === "Property";
      nodes.push(node);
      const isName = node.type === "MemberExpression" || isReference(node);
      const value =
        isName && (constants || isMapped || getCallAsCallee(node)) ? resolveConstantExpression(project, node) : node;
      if (value !== node && (constants || isFunction(value))) parts.add(value);
      return true;
    });
  }
  return nodes;
}

/** Whether a schema is `z.object(…)`, followed only by methods that leave it an object. */
function isZodObject(project: Project, node: Node): boolean {
  const value = resolveConstantExpression(project, node);
  if (value.type !== "CallExpression" || !isSchema(project, value)) return false;
  if (/^(object|strictObject)$/.test(getCalleeName(value))) {
    return /^zod/.test(getSourcePackage(project, value.callee) ?? "");
  }
  const receiver = getReceiver(value);
  const keepsObject = /^(describe|strict|extend|partial|passthrough)$/.test(getCalleeName(value));
  return !!receiver && keepsObject && isZodObject(project, receiver);
}

/** Whether `schema` is a zod object whose parts all resolve, and call only `known` methods. */
function usesOnlyMethods(project: Project, schema: Node | undefined, known: Set<string>): boolean {
  if (!schema || !isZodObject(project, schema)) return false;
  return collectEvaluatedNodes(project, schema, { constants: true }).every((node) => {
    if (isCall(node) && isSchemaFunction(project, node.callee)) {
      return known.has(getCalleeName(node)) && !getMemberPath(node.callee).includes("coerce");
    }
    const binding = isReference(node) ? resolveBinding(node) : undefined;
    if (binding?.kind === "parameter") return !encloses(binding.scope, schema);
    // Another package's schema may hold anything.
    return !binding || /^zod/.test(getSourcePackage(project, node) ?? "zod");
  });
}

/** Whether an SDK's helper is known not to throw on its arguments. Helpers not listed here only store them. */
function isAccepted(project: Project, call: CallNode): boolean {
  const { sdk, schema, fields, name } = getDefinitionAt(call, project) ?? {};
  const literal = schema && resolveConstantExpression(project, schema);
  const isJsonSchema =
    literal?.type === "ObjectExpression" && getStringValue(findProperty(literal, "type")?.value) === "object";
  switch (sdk) {
    case "anthropic":
      return getImportPath(call.callee)?.path.at(-1) === "betaTool"
        ? isJsonSchema
        : usesOnlyMethods(project, schema, CONVERTIBLE);
    case "openai-chat":
    case "openai-responses":
      return usesOnlyMethods(project, schema, STRICT);
    case "openai-agents": {
      if (!name || !fields?.properties.every((part) => PLAIN_OPTIONS.test(getPropertyName(part) ?? ""))) return false;
      const strict = findProperty(fields, "strict")?.value;
      if (strict && getSourceText(strict) !== "true") return getSourceText(strict) === "false" && isJsonSchema;
      return usesOnlyMethods(project, schema, STRICT);
    }
    default:
      return true;
  }
}

function isSchemaCallAccepted(project: Project, call: CallNode): boolean {
  const [method, receiver] = [getCalleeName(call), getReceiver(call)];
  const isOnSchema = receiver !== undefined && getSourcePackage(project, call.callee) === undefined;
  if (method === "toJSONSchema") {
    return usesOnlyMethods(project, isOnSchema ? receiver : call.arguments[0], CONVERTIBLE);
  }
  if (!isOnSchema) return true;
  return METHODS.has(method) && !(RESHAPERS.has(method) && isRefined(project, receiver));
}

function isRefined(project: Project, schema: Node, depth = 0): boolean {
  if (depth > MAX_DEPTH) return true;
  const value = resolveConstantExpression(project, schema);
  if (value.type !== "CallExpression") return false;
  const [fn, receiver] = [resolveConstantExpression(project, value.callee), getReceiver(value)];
  if (isFunction(fn)) return getReturnExpressions(fn).some((result) => isRefined(project, result, depth + 1));
  return REFINERS.has(getCalleeName(value)) || (!!receiver && isRefined(project, receiver, depth + 1));
}

/** A call that throws does so only when it is reached. In a constant, it would stop its module from loading. */
export function getThrowSkipReason(project: Project, node: Node): SkipReason | undefined {
  return findFirstReason(collectEvaluatedNodes(project, node).filter(isCall), (call) => {
    const isSafe = matchSdkHelper(call.callee)
      ? isAccepted(project, call)
      : !isSchemaFunction(project, call.callee) || isSchemaCallAccepted(project, call);
    return isSafe
      ? undefined
      : `calls \`${getCalleeName(call)}\`, which may throw, and would then do so as the module loads`;
  });
}
