import {
  contains,
  getCalleeName,
  getRootObject,
  isCall,
  isModuleLevel,
  resolveBinding,
  unwrapExpression,
} from "@prompt-cache/analysis";
import type { CallNode, FileModel, Node, Project } from "@prompt-cache/analysis";
import { isImmutable, isSchema, isSchemaFunction } from "../values/kinds.ts";
import { AccessPath } from "./access-path.ts";
import { DEFAULT_METHODS } from "./built-ins.ts";
import { findSelfReferences } from "./captures.ts";
import { analyzeEscapes } from "./escape-analysis.ts";
import type { EscapeResult } from "./escape-worklist.ts";
import type { SkippedMove, SkipReason } from "./skip-reason.ts";
import { collectEvaluatedNodes } from "./throwing.ts";
import { findSchemaWrite } from "./writes.ts";

/** A schema call in `node` that keeps a mutable object which `node` allocates, and returns it from every `parse`. */
function findMutableDefault(project: Project, node: Node): CallNode | undefined {
  const isFresh = (argument: Node): boolean => {
    const binding = resolveBinding(getRootObject(argument));
    return !isImmutable(project, argument) && !(binding && isModuleLevel(binding));
  };
  return collectEvaluatedNodes(project, node)
    .filter(isCall)
    .find(
      (call) =>
        DEFAULT_METHODS.has(getCalleeName(call)) &&
        call.arguments.some(isFresh) &&
        isSchemaFunction(project, call.callee),
    );
}

function describeEscape(
  project: Project,
  { firstEscape, exports, unprovenRequests }: EscapeResult,
): SkipReason | undefined {
  if (!firstEscape) return undefined;
  const location = project.formatLocation(firstEscape);
  if (exports.includes(firstEscape)) return `may be changed by an importer of the export at ${location}`;
  return unprovenRequests.includes(firstEscape)
    ? `may be changed by the client, agent, middleware or callbacks of the request at ${location}`
    : `may be changed by code that it reaches at ${location}`;
}

/** Why the object that `node` allocates on each call cannot be replaced by one object that all calls share. */
export function getSharingSkipReason({ project, definitions }: FileModel, node: Node): SkippedMove | undefined {
  const describeWrite = (write: Node): SkippedMove => ({ reason: `is changed at ${project.formatLocation(write)}` });
  const value = unwrapExpression(node);
  const schemas = [value, ...definitions.flatMap(({ schema }) => (schema && contains(value, schema) ? schema : []))];
  const schemaWrite = findSchemaWrite(
    project,
    schemas.filter((schema) => isSchema(project, schema)),
  );
  if (schemaWrite) return describeWrite(schemaWrite);
  const mutableDefault = findMutableDefault(project, node);
  if (mutableDefault) {
    const reason = `has a default at ${project.formatLocation(mutableDefault)} that every call's handler would share`;
    return { reason, isConstant: true };
  }
  if (isImmutable(project, node)) return undefined;

  const isTool = definitions.some((definition) => definition.node === value);
  const accessPath = isTool ? AccessPath.fromValue(project, node) : AccessPath.fromData(project, node);
  const results = [
    analyzeEscapes(project, [node], accessPath),
    analyzeEscapes(project, findSelfReferences(node), accessPath),
  ];
  // A handler can reach the other parts of its definition through `this`.
  const owner = definitions.findLast(({ fields }) => fields && fields !== value && contains(fields, node));
  if (owner?.fields) results.push(analyzeEscapes(project, findSelfReferences(owner.fields), AccessPath.anyMember()));
  // An in-place rewrite by an SDK would be visible to the other readers of a shared object.
  const isObserved = results.some(({ observers }) => observers.length > 0);
  const [write] = results.flatMap(({ writes, rewrites }) => (isObserved ? [...writes, ...rewrites] : writes));
  if (write) return describeWrite(write);
  const reason = results.map((result) => describeEscape(project, result)).find(Boolean);
  return reason === undefined ? undefined : { reason, isConstant: true };
}
