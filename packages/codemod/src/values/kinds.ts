import {
  getCalleeName,
  getImportPath,
  getMemberPath,
  getReceiver,
  getReturnExpressions,
  getRootObject,
  isCall,
  isFunction,
  resolveBinding,
  SCHEMA_LIBRARIES,
  SDK_ENTRIES,
  unwrapExpression,
} from "@prompt-cache/analysis";
import type { CallNode, Node, Project } from "@prompt-cache/analysis";
import { resolveConstantExpression, resolveOrigin } from "./resolve.ts";

const MAX_DEPTH = 12;
/** Built-in methods that return a string or a number. */
const TEXT_METHODS =
  /^(join|trim\w*|to\w*(Case|String)|toFixed|replace(All)?|repeat|pad(Start|End)|substring|charAt|get(UTC)?(FullYear|Month|Date|Time))$/;
/** Built-in methods that return an array or a string when called on one. */
const LIST_METHODS = /^(map|flatMap|flat|filter|slice|concat|split|sort|toSorted|reverse|toReversed)$/;
const PRIMITIVE_FUNCTIONS =
  /^(String|Number|Boolean|parseInt|parseFloat|JSON\.stringify|Math\.\w+|Date\.now|process\.cwd|crypto\.randomUUID)$/;
/** Node's functions that return a string, as `module.name`. */
const NODE_TEXT_FUNCTIONS =
  /^(path\.(join|resolve|dirname|basename|relative)|os\.(homedir|tmpdir|hostname|platform|arch|release|type)|url\.fileURLToPath|crypto\.randomUUID)$/;
const TEXT_LIBRARIES = /^(dedent|ts-dedent|dedent-js|outdent|common-tags|strip-indent)$/;

/** The third-party package that an expression such as `z.object` starts from, through the project's own barrels. */
export function getSourcePackage(project: Project, node: Node): string | undefined {
  const root = getRootObject(node);
  return (
    resolveOrigin(project, root)?.external?.specifier ??
    (root.type === "CallExpression" ? getImportPath(root)?.specifier : undefined)
  );
}

/** A function such as `dedent`, whose result is text that depends on its arguments alone. */
export function isTextFunction(project: Project, callee: Node): boolean {
  return TEXT_LIBRARIES.test(getSourcePackage(project, callee) ?? "");
}

/** The path of a global such as `JSON.stringify`; empty if the name is the project's own. */
export function getGlobalName(node: Node): string {
  return resolveBinding(getRootObject(node)) ? "" : getMemberPath(node).join(".");
}

export function isPrimitiveType(type: Node | undefined): boolean {
  return /^TS(String|Number|Boolean)Keyword$/.test(type?.type ?? "");
}

function isNodeText(call: CallNode): boolean {
  const imported = getImportPath(call.callee);
  const name = `${imported?.specifier.replace(/^node:/, "")}.${imported?.path.at(-1)}`;
  // With an encoding, a file is read as text.
  return NODE_TEXT_FUNCTIONS.test(name) || (name === "fs.readFileSync" && call.arguments.length > 1);
}

/** Whether a value is a string, an array or a date, so that its methods are the built-in ones. */
function isBuiltIn(project: Project, node: Node, depth: number): boolean {
  if (depth > MAX_DEPTH) return false;
  const value = resolveConstantExpression(project, node);
  if (value.type === "ArrayExpression" || isPrimitive(project, value, depth)) return true;
  if (!isCall(value)) return false;
  if (/^(Date|URL|Object\.(keys|values|entries)|Array\.from)$/.test(getGlobalName(value.callee))) return true;
  const receiver = getReceiver(value);
  return !!receiver && LIST_METHODS.test(getCalleeName(value)) && isBuiltIn(project, receiver, depth + 1);
}

/** Whether an expression is certain to evaluate to a primitive. */
export function isPrimitive(project: Project, node: Node, depth = 0): boolean {
  const value = resolveConstantExpression(project, node);
  const all = (nodes: Node[]): boolean =>
    depth < MAX_DEPTH && nodes.every((part) => isPrimitive(project, part, depth + 1));
  switch (value.type) {
    case "Literal":
      return !("regex" in value);
    case "TemplateLiteral":
    case "BinaryExpression":
    case "UnaryExpression":
      return true;
    case "Identifier":
      return value.name === "undefined" || isPrimitiveType(resolveBinding(value)?.id.typeAnnotation?.typeAnnotation);
    case "ConditionalExpression":
      return all([value.consequent, value.alternate]);
    case "LogicalExpression":
      return all([value.left, value.right]);
    case "MemberExpression":
      // A date or path is often split, as in `stamp.split("T")[0]`.
      if (isCall(value.object) && getCalleeName(value.object) === "split") {
        return isBuiltIn(project, value.object, depth + 1);
      }
      return /^process\.(env\.|platform$|arch$)|\.length$/.test(getMemberPath(value).join("."));
    case "TaggedTemplateExpression":
      return isTextFunction(project, value.tag);
    case "CallExpression": {
      if (PRIMITIVE_FUNCTIONS.test(getGlobalName(value.callee)) || isTextFunction(project, value.callee)) return true;
      if (isNodeText(value)) return true;
      const receiver = getReceiver(value);
      if (receiver && getCalleeName(value) === "slice" && all([receiver])) return true;
      if (receiver && TEXT_METHODS.test(getCalleeName(value)) && isBuiltIn(project, receiver, depth + 1)) return true;
      const fn = resolveConstantExpression(project, value.callee);
      if (!isFunction(fn) || fn.async || fn.generator) return false;
      return isPrimitiveType(fn.returnType?.typeAnnotation) || all(getReturnExpressions(fn));
    }
    default:
      return false;
  }
}

/** Whether a callee belongs to a schema library, or is a method of a schema: `z.string`, `Address.extend`. */
export function isSchemaFunction(project: Project, callee: Node, depth = 0): boolean {
  let part = unwrapExpression(callee);
  for (;;) {
    if (SCHEMA_LIBRARIES.test(getSourcePackage(project, part) ?? "")) return true;
    if (part.type !== "MemberExpression") return false;
    if (/^(safeP|p)arse|^register$/.test(getMemberPath(part).at(-1) ?? "")) return false;
    part = unwrapExpression(part.object);
    if (isSchema(project, part, depth + 1)) return true;
    if (part.type === "CallExpression") return false;
  }
}

/** Whether an expression is built by a schema library. */
export function isSchema(project: Project, node: Node, depth = 0): boolean {
  const value = resolveConstantExpression(project, node);
  if (value.type !== "CallExpression" || depth > MAX_DEPTH * 8) return false;
  if (isSchemaFunction(project, value.callee, depth)) return true;
  const fn = resolveConstantExpression(project, value.callee);
  const results = isFunction(fn) && !fn.async ? getReturnExpressions(fn) : [];
  return results.length > 0 && results.every((result) => isSchema(project, result, depth + MAX_DEPTH));
}

/** Whether nothing can be written to a value. A zod schema is never changed in place; JSON Schema is plain data. */
export function isImmutable(project: Project, node: Node): boolean {
  const value = resolveConstantExpression(project, node);
  if (isFunction(value) || isPrimitive(project, value)) return true;
  if (value.type !== "CallExpression" || !isSchema(project, value)) return false;
  const fn = resolveConstantExpression(project, value.callee);
  if (isFunction(fn)) return getReturnExpressions(fn).every((result) => isImmutable(project, result));
  return !/json.?schema|typebox/i.test(`${getCalleeName(value)} ${getSourcePackage(project, value.callee)}`);
}

/** An SDK's own wrapper for a schema, such as the AI SDK's `jsonSchema`. */
export function isSchemaAdapter(project: Project, call: CallNode): boolean {
  const { specifier = "", path = [] } = resolveOrigin(project, call.callee)?.external ?? {};
  return SDK_ENTRIES.some(([, sdk]) => sdk.schemaAdapters?.includes(path.at(-1) ?? "") && sdk.packages.test(specifier));
}

/** Whether `node` is a function, or a third-party import that may be one. */
export function mayBeFunction(project: Project, node: Node): boolean {
  const value = resolveConstantExpression(project, node);
  return isFunction(value) || (value.type === "Identifier" && resolveOrigin(project, value)?.external !== undefined);
}
