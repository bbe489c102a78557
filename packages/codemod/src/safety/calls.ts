import {
  getArgumentIndex,
  getCallAsCallee,
  getCalleeName,
  getDefinitionAt,
  getMemberName,
  getMemberPath,
  getReceiver,
  HANDLER_KEYS,
  isAuditedSdk,
  skipParentWrappers,
  unwrapExpression,
} from "@prompt-cache/analysis";
import type { CallNode, MemberNode, Node } from "@prompt-cache/analysis";
import { isAssigned } from "../ast/nodes.ts";
import { isImmutable, isSchemaAdapter, isSchemaFunction, mayBeFunction } from "../values/kinds.ts";
import { resolveCallee } from "../values/members.ts";
import { AccessPath, ANY, CALL } from "./access-path.ts";
import {
  ADDERS,
  COPYING_FUNCTIONS,
  DEFAULT_METHODS,
  ITERATORS,
  MUTATORS,
  READERS,
  READING_FUNCTIONS,
  REORDERERS,
  WRITING_FUNCTIONS,
} from "./built-ins.ts";
import type { EscapeWorklist } from "./escape-worklist.ts";
import { isReadOnlyRegistration } from "./sdk-calls.ts";

/** The transfer function for a read, write or call of `member`, whose object holds the value at `accessPath`. */
export function followMemberAccess(worklist: EscapeWorklist, member: MemberNode, accessPath: AccessPath): void {
  const { result: escapeResult } = worklist;
  const key = getMemberName(member);
  // The instance's other methods are analyzed from their `this` references.
  if (accessPath.isInstance && key !== undefined && key !== accessPath.outerKey && key !== "prototype") return;
  const { parent } = skipParentWrappers(member);
  if (isAssigned(member) || (parent?.type === "UnaryExpression" && parent.operator === "delete")) {
    return void (accessPath.isValue ? escapeResult.writes : escapeResult.containerMutations).push(member);
  }
  if (accessPath.isInstance && key === "prototype") return worklist.recordEscape(member);
  const call = getCallAsCallee(member);
  if (!call || (key !== undefined && key === accessPath.outerKey)) {
    return worklist.enqueue(member, accessPath.readMember(key));
  }
  if (key === undefined) return worklist.recordEscape(call);

  if (REORDERERS.has(key) && !accessPath.isValue) escapeResult.reorders.push(call);
  if (MUTATORS.has(key) && accessPath.isValue) return void escapeResult.writes.push(call);
  if (MUTATORS.has(key) && !REORDERERS.has(key)) escapeResult.containerMutations.push(call);
  const iterator = ITERATORS.get(key);
  const callback = call.arguments[0];
  if (iterator && callback) {
    const item = key === "then" ? accessPath : accessPath.readMember();
    for (const index of iterator.items) worklist.enterFunction(callback, index, item, call);
    if (iterator.list !== undefined) worklist.enterFunction(callback, iterator.list, accessPath, call);
  }
  const result = READERS.get(key);
  // On a function, `call` is `Function.prototype.call` rather than a tool's handler.
  const isHandler = HANDLER_KEYS.includes(key) && accessPath.outerKey !== CALL;
  if (result) {
    worklist.enqueue(
      call,
      result === "item" ? accessPath.readMember() : result === "copy" ? accessPath.shallowCopy() : undefined,
    );
  } else if (!iterator && !MUTATORS.has(key) && !isHandler) worklist.recordEscape(call);
}

/** The transfer function for `call`, whose `argument` holds the value at `accessPath`. */
export function followArgument(worklist: EscapeWorklist, call: CallNode, argument: Node, accessPath: AccessPath): void {
  const { project } = worklist;
  const path = getMemberPath(call.callee).join(".");
  const method = getCalleeName(call);
  const receiver = getReceiver(call);
  const index = getArgumentIndex(call, argument);
  const definition = getDefinitionAt(call, project);

  if (definition && accessPath.outerKey === CALL) worklist.result.handlerResults.push(call);
  if (definition?.form === "registration" && isReadOnlyRegistration(project, call)) return;
  if (definition?.form === "helper" && isAuditedSdk(definition.sdk)) {
    return worklist.enqueue(call, AccessPath.anyMember());
  }
  // The project's own function may have a built-in's name.
  if (resolveCallee(project, call.callee)) return followIntoFunction(worklist, call, index, accessPath);
  if (WRITING_FUNCTIONS.test(path)) return followIntoWriter(worklist, call, index, accessPath);

  const callback = index === 0 ? call.arguments[1] : undefined;
  if (callback && path === "Array.from") worklist.enterFunction(callback, 0, accessPath.readMember(), call);
  if (callback && path === "JSON.stringify" && mayBeFunction(project, callback)) worklist.recordEscape(call);
  const copy = COPYING_FUNCTIONS.get(path);
  if (copy) return worklist.enqueue(call, copy(accessPath));
  if (isSchemaFunction(project, call.callee)) {
    // A default, and the result of a callback such as a transform, become part of the handler's input.
    if (accessPath.outerKey === CALL || DEFAULT_METHODS.has(method)) return worklist.recordEscape(call);
    return isImmutable(project, call) ? undefined : worklist.enqueue(call, AccessPath.unknown());
  }
  if (isSchemaAdapter(project, call)) return worklist.enqueue(call, AccessPath.anyMember());

  if (receiver && ADDERS.has(method)) return worklist.storeInto(receiver, accessPath.prepend(), call);
  if (receiver && method === "concat") {
    worklist.enqueue(call, accessPath.prepend());
    return worklist.enqueue(call, accessPath.shallowCopy());
  }
  if (receiver && accessPath.outerKey === CALL && ITERATORS.has(method)) {
    const result = accessPath.readMember(CALL);
    if (method !== "map") worklist.enqueue(call, result);
    return method === "then" ? undefined : worklist.enqueue(call, result?.prepend(ANY));
  }
  if (accessPath.isInstance && index === 0 && /^this\.[^.]+\.bind$/.test(path)) return;
  if (receiver && /^(includes|indexOf|has|startsWith|endsWith)$/.test(method) && !accessPath.isObject) return;
  if (READING_FUNCTIONS.test(path)) worklist.enterFunction(call.callee, index, accessPath, call);
  else followIntoFunction(worklist, call, index, accessPath);
}

function followIntoFunction(worklist: EscapeWorklist, call: CallNode, index: number, accessPath: AccessPath): void {
  // After a spread, the parameter's index is unknown.
  if (call.arguments.slice(0, index + 1).some(({ type }) => type === "SpreadElement")) worklist.recordEscape(call);
  else worklist.enterFunction(call.callee, index, accessPath, call);
}

function followIntoWriter(worklist: EscapeWorklist, call: CallNode, index: number, accessPath: AccessPath): void {
  const target = call.arguments[0] as Node;
  const after = index === 0 ? accessPath : accessPath.shallowCopy();
  if (index === 0) (accessPath.isValue ? worklist.result.writes : worklist.result.containerMutations).push(call);
  else if (getMemberPath(call.callee).join(".") !== "Object.assign") worklist.recordEscape(call);
  else if (after && unwrapExpression(target).type !== "ObjectExpression") worklist.storeInto(target, after, call);
  worklist.enqueue(call, after);
}
