import {
  getCallAsArgument,
  getCalleeName,
  getMemberName,
  getMemberPath,
  getReceiver,
  skipParentWrappers,
  unwrapExpression,
} from "./nodes.ts";
import type { Node } from "./nodes.ts";

/** Code that stores a value in an object. */
export interface Write {
  /** The assignment or the call. */
  node: Node;
  target: Node;
  /** The field that is assigned, if it is spelled out. */
  key?: string;
  /** Whether each run adds an entry, rather than replacing one. */
  isInsertion: boolean;
}

/** The write that stores `value`: `target.key = value`, `target.push(value)` or `Object.assign(target, value)`. */
export function getWriteOfValue(value: Node): Write | undefined {
  const outer = skipParentWrappers(value);
  const { parent } = outer;
  if (parent?.type === "AssignmentExpression" && parent.right === outer) {
    const left = unwrapExpression(parent.left);
    if (left.type !== "MemberExpression" || left.object.type === "ThisExpression") return undefined;
    return { node: parent, target: left.object, key: getMemberName(left), isInsertion: false };
  }
  const call = getCallAsArgument(value);
  if (!call) return undefined;
  const [receiver, [first]] = [getReceiver(call), call.arguments];
  if (receiver && /^(?:push|unshift|splice)$/.test(getCalleeName(call))) {
    return { node: call, target: receiver, isInsertion: true };
  }
  const isMerge = first && first !== outer && getMemberPath(call.callee).join(".") === "Object.assign";
  return isMerge ? { node: call, target: first, isInsertion: false } : undefined;
}
