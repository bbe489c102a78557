import {
  getSourceText,
  isReference,
  resolveInitializer,
  someNode,
  unwrapExpression,
  unwrapFreeze,
} from "@prompt-cache/analysis";
import type { Binding, Node, Project } from "@prompt-cache/analysis";
import { getLiteralParts, getPartValue, isLiteral } from "../ast/literals.ts";
import { isImmutable, isSchema } from "../values/kinds.ts";
import { traceConstantExpression } from "../values/resolve.ts";
import type { Origin } from "../values/resolve.ts";
import { AccessPath } from "./access-path.ts";
import { findSelfReferences } from "./captures.ts";
import { analyzeEscapes } from "./escape-analysis.ts";

/** The members through which a zod schema exposes its own objects and arrays. */
const SCHEMA_INTERNALS = /\.(shape|options|enum|values|def|_def|_zod)\b/;
const SHAPE_ACCESS = /\.(shape|_def|_zod)\b/;

interface Mutations {
  write?: Node;
  /** Where the object passes to code that may write to it. */
  escape?: Node;
}

/** Whether nothing can write to any part of a value. `as const` is not enough: it binds only type-checked code. */
function isDeeplyFrozen(project: Project, node: Node): boolean {
  const frozen = unwrapFreeze(node);
  if (frozen === unwrapExpression(node) || !isLiteral(frozen)) return false;
  return getLiteralParts(frozen)
    .map(getPartValue)
    .every((part) => isImmutable(project, part) || isDeeplyFrozen(project, part));
}

/** A write into the zod schema in `from`. No library writes to a schema, so escapes do not count. */
export function findSchemaWrite(project: Project, from: Node[] | Binding): Node | undefined {
  // A helper's result holds a conversion of the schema, and a write to that does not reach the schema.
  const isInternal = (write: Node): boolean =>
    someNode(write, (part) =>
      SCHEMA_INTERNALS.test(getSourceText(isReference(part) ? resolveInitializer(part) : part)),
    );
  const followsImporters =
    !Array.isArray(from) &&
    ["shape", "_def", "_zod"].some((word) => project.findFilesWithWord(word, SHAPE_ACCESS).length > 0);
  return analyzeEscapes(project, from, AccessPath.unknown(), { followsImporters }).writes.find(isInternal);
}

/** How the object in a constant or export may change after it is initialized. */
export function findMutations(project: Project, origin: Origin): Mutations {
  const { binding, value } = origin;
  if (!value) return {};
  const from = binding ?? [value];
  const schemaWrite = isSchema(project, value) ? findSchemaWrite(project, from) : undefined;
  if (schemaWrite) return { write: schemaWrite };
  if (isImmutable(project, value) || !value.type.endsWith("Expression") || isDeeplyFrozen(project, value)) return {};
  const accessPath = isLiteral(unwrapFreeze(value))
    ? AccessPath.fromData(project, value)
    : AccessPath.fromValue(project, value);
  const { writes, firstEscape } = analyzeEscapes(project, from, accessPath, { followsImporters: true });
  return {
    write: writes[0] ?? analyzeEscapes(project, findSelfReferences(value), accessPath).writes[0],
    escape: firstEscape,
  };
}

/** Whether the project writes to an object that the value of `node` is, or is read from. */
export function isWrittenTo(project: Project, node: Node): boolean {
  return traceConstantExpression(project, node).origins.some((origin) => findMutations(project, origin).write);
}

/** Like `isWrittenTo`, but also true if code that was not analyzed can reach such an object. */
export function mayBeWrittenTo(project: Project, node: Node): boolean {
  return traceConstantExpression(project, node).origins.some((origin) => {
    const { write, escape } = findMutations(project, origin);
    return write ?? escape ?? origin.isReassignable;
  });
}
