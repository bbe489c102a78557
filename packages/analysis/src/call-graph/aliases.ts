import { findFieldReferences } from "../ast/classes.ts";
import {
  contains,
  findAncestor,
  getCallAsCallee,
  getCallAsReceiver,
  getCalleeName,
  getMemberName,
  getReceiver,
  getRootObject,
  isCall,
  isClass,
  skipParentWrappers,
  walk,
} from "../ast/nodes.ts";
import type { CallNode, Identifier, Node } from "../ast/nodes.ts";
import { findReferences, getDeclaredIdentifiers, isModuleLevel, resolveBinding } from "../ast/scope.ts";

/** The function in `fn.call(…)` or `fn.apply(…)`. */
export function getForwardedCallee(call: CallNode): Node | undefined {
  return /^(call|apply)$/.test(getCalleeName(call)) ? getReceiver(call) : undefined;
}

/** The call that runs the function at `use`, directly or through `call` or `apply`. */
export function getInvocation(use: Node): CallNode | undefined {
  const method = getCallAsReceiver(use);
  return method && getForwardedCallee(method) ? method : getCallAsCallee(use);
}

/** The expression around `node` that can come to the same function: a bound copy, or a choice that includes it. */
function getAliasingExpression(node: Node): Node | undefined {
  const outer = skipParentWrappers(node);
  const { parent } = outer;
  if (parent?.type === "ConditionalExpression") return parent.test === outer ? undefined : parent;
  if (parent?.type === "LogicalExpression") {
    return parent.operator === "&&" && parent.left === outer ? undefined : parent;
  }
  const method = getCallAsReceiver(node);
  return method && getCalleeName(method) === "bind" ? method : undefined;
}

/** The variable or field of `this` that is given the value of `node`. */
function getAssignmentTarget(node: Node): Node | undefined {
  const outer = skipParentWrappers(node);
  const { parent } = outer;
  if (parent?.type === "VariableDeclarator") return parent.init === outer ? parent.id : undefined;
  const isAssigned = parent?.type === "AssignmentExpression" || parent?.type === "AssignmentPattern";
  return isAssigned && parent.right === outer ? parent.left : undefined;
}

/** Finds the reads of a module's variable, in other files too. */
type ConstantReferenceFinder = (id: Identifier) => readonly Node[] | undefined;

/** The reads of whatever `node` is stored in. */
function findAliasReferences(node: Node, findUses: ConstantReferenceFinder): readonly Node[] {
  const target = getAssignmentTarget(node);
  if (target?.type === "MemberExpression") {
    const owner = target.object.type === "ThisExpression" ? findAncestor(target, isClass) : undefined;
    return owner ? findFieldReferences(owner, getMemberName(target) ?? "").filter((read) => read !== target) : [];
  }
  const binding = target && resolveBinding(target);
  if (!binding) return [];
  const reads = isModuleLevel(binding) ? findUses(binding.id) : findReferences(binding);
  return reads?.filter((read) => read !== target) ?? [];
}

/** The uses of a function, with each one that only gives it a second name replaced by the uses of that name. */
export function resolveAliases(uses: readonly Node[], findUses: ConstantReferenceFinder): Node[] {
  const all = new Set(uses);
  const ends: Node[] = [];
  for (const use of all) {
    const carrier = getAliasingExpression(use);
    const next = carrier ? [carrier] : findAliasReferences(use, findUses);
    if (next.length === 0) ends.push(use);
    for (const node of next) all.add(node);
  }
  return ends;
}

/** The outermost array or object literal that has `node` as an entry, at any depth. */
function findEnclosingTable(node: Node): Node | undefined {
  const { parent } = skipParentWrappers(node);
  const holder = parent?.type === "Property" ? parent.parent : parent;
  const isTable = holder?.type === "ArrayExpression" || holder?.type === "ObjectExpression";
  return isTable ? (findEnclosingTable(holder) ?? holder) : undefined;
}

/** What is called where a table that holds the function at `use` is read. Only evaluating tells which are that function. */
export function findCalleesNearTable(use: Node, findUses: ConstantReferenceFinder): Node[] {
  const table = findEnclosingTable(use);
  if (!table) return [];
  const named = findAliasReferences(table, findUses);
  const callees: Node[] = [];
  for (const read of named.length > 0 ? named : [table]) {
    const statement = findAncestor(read, ({ type }) => /(Statement|Declaration)$/.test(type)) ?? read;
    // `const make = FACTORIES[name]` is called further down.
    const picked = getDeclaredIdentifiers(statement)
      .flatMap((id) => resolveBinding(id) ?? [])
      .flatMap(findReferences);
    callees.push(...picked.filter(getCallAsCallee));
    walk(statement, (node) => {
      if (!isCall(node)) return;
      const root = getRootObject(node.callee);
      const binding = resolveBinding(root);
      if (contains(node.callee, read) || (binding && contains(statement, binding.id))) callees.push(node.callee);
    });
  }
  return callees;
}
