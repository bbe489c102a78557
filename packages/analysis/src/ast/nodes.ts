import { visitorKeys } from "oxc-parser";
import type * as oxc from "oxc-parser";
import { memoize } from "../memoize.ts";

export type Node = oxc.Node;
export type NodeOfType<Type extends Node["type"]> = Extract<Node, { type: Type }>;
export type Identifier = NodeOfType<"Identifier">;
export type ObjectNode = oxc.ObjectExpression;
export type PropertyNode = Exclude<ObjectNode["properties"][number], { type: "SpreadElement" }>;
export type CallNode = oxc.CallExpression | oxc.NewExpression;
export type MemberNode = NodeOfType<"MemberExpression">;
export type FunctionNode = oxc.Function | oxc.ArrowFunctionExpression;
export type ClassNode = oxc.Class;

export function isFunction(node: Node | null | undefined): node is FunctionNode {
  const type = node?.type;
  return type === "ArrowFunctionExpression" || type === "FunctionExpression" || type === "FunctionDeclaration";
}

export function isClass(node: Node | null | undefined): node is ClassNode {
  return node?.type === "ClassDeclaration" || node?.type === "ClassExpression";
}

const LOOP_TYPES = new Set(["ForStatement", "ForInStatement", "ForOfStatement", "WhileStatement", "DoWhileStatement"]);

export function isLoop({ type }: Node): boolean {
  return LOOP_TYPES.has(type);
}

export function isCall(node: Node | null | undefined): node is CallNode {
  return node?.type === "CallExpression" || node?.type === "NewExpression";
}

type Wrapper = NodeOfType<
  "TSAsExpression" | "TSSatisfiesExpression" | "TSNonNullExpression" | "TSTypeAssertion" | "ChainExpression"
>;

function isWrapper(node: Node | null | undefined): node is Wrapper {
  switch (node?.type) {
    case "TSAsExpression":
    case "TSSatisfiesExpression":
    case "TSNonNullExpression":
    case "TSTypeAssertion":
    case "ChainExpression":
      return true;
    default:
      return false;
  }
}

/** The expression inside casts and other wrappers that do nothing at run time. */
export function unwrapExpression(node: Node): Node {
  while (isWrapper(node)) node = node.expression;
  return node;
}

/** The inverse of `unwrapExpression`: the expression together with its wrappers. */
export function skipParentWrappers(node: Node): Node {
  while (isWrapper(node.parent)) node = node.parent;
  return node;
}

/** The text of a string literal, or of a template with nothing interpolated. */
export function getStringValue(node: Node | null | undefined): string | undefined {
  const inner = node && unwrapExpression(node);
  if (inner?.type === "Literal") return typeof inner.value === "string" ? inner.value : undefined;
  if (inner?.type !== "TemplateLiteral" || inner.expressions.length > 0) return undefined;
  return inner.quasis[0]?.value.cooked ?? undefined;
}

function getStaticName(key: Node, computed: boolean): string | undefined {
  if (!computed && key.type === "Identifier") return key.name;
  if (key.type === "PrivateIdentifier") return `#${key.name}`;
  return key.type === "Literal" ? String(key.value) : getStringValue(key);
}

/** The key of a property or class member, if it is static. */
export function getPropertyName(node: Node | null | undefined): string | undefined {
  const { key, computed = false } = (node ?? {}) as { key?: Node | null; computed?: boolean };
  return key ? getStaticName(key, computed) : undefined;
}

export function getMemberName(node: MemberNode): string | undefined {
  return getStaticName(node.property, node.computed);
}

export function findProperty(object: ObjectNode, key: string): PropertyNode | undefined {
  return object.properties.findLast((property): property is PropertyNode => getPropertyName(property) === key);
}

/** `a.b.c` as `["a", "b", "c"]`. A part that has no name, such as a call, is `""`. */
export function getMemberPath(node: Node): string[] {
  const path: string[] = [];
  let part = unwrapExpression(node);
  for (; part.type === "MemberExpression"; part = unwrapExpression(part.object)) {
    path.unshift(getMemberName(part) ?? "");
  }
  path.unshift(part.type === "Identifier" ? part.name : part.type === "ThisExpression" ? "this" : "");
  return path;
}

/** The expression that a chain of member accesses starts from. */
export function getRootObject(node: Node): Node {
  let root = unwrapExpression(node);
  while (root.type === "MemberExpression") root = unwrapExpression(root.object);
  return root;
}

/** The name of the function or method that a call names. */
export function getCalleeName(call: CallNode): string {
  const callee = unwrapExpression(call.callee);
  if (callee.type === "Identifier") return callee.name;
  return callee.type === "MemberExpression" ? (getMemberName(callee) ?? "") : "";
}

/** The object that a method is called on. */
export function getReceiver(call: CallNode): Node | undefined {
  const callee = unwrapExpression(call.callee);
  return callee.type === "MemberExpression" ? callee.object : undefined;
}

/** The call in which `node` is the function being called. */
export function getCallAsCallee(node: Node): CallNode | undefined {
  const outer = skipParentWrappers(node);
  return isCall(outer.parent) && outer.parent.callee === outer ? outer.parent : undefined;
}

/** The call to which `node` is passed as an argument. */
export function getCallAsArgument(node: Node): CallNode | undefined {
  const outer = skipParentWrappers(node);
  return isCall(outer.parent) && outer.parent.callee !== outer ? outer.parent : undefined;
}

export function getArgumentIndex(call: CallNode, node: Node): number {
  return (call.arguments as Node[]).indexOf(skipParentWrappers(node));
}

export function findAncestor<Found extends Node>(node: Node, test: (node: Node) => node is Found): Found | undefined;
export function findAncestor(node: Node, test: (node: Node) => boolean): Node | undefined;
export function findAncestor(node: Node, test: (node: Node) => boolean): Node | undefined {
  let ancestor = node.parent;
  while (ancestor && !test(ancestor)) ancestor = ancestor.parent;
  return ancestor ?? undefined;
}

export function getEnclosingFunction(node: Node): FunctionNode | undefined {
  return findAncestor(node, isFunction);
}

/** Whether `inner` lies within `outer`. Both must be in one file. */
export function contains(outer: Node, inner: Node): boolean {
  return outer.start <= inner.start && inner.end <= outer.end;
}

/**
 * Visits `root` and its descendants in source order; `visit` returns false to skip a node's children.
 * It keeps its own stack, because generated code nests deeper than the call stack does.
 */
export function walk(root: Node, visit: (node: Node) => unknown): void {
  const pending = [root];
  for (let node = pending.pop(); node; node = pending.pop()) {
    if (visit(node) === false) continue;
    const keys = visitorKeys[node.type] ?? [];
    for (let k = keys.length - 1; k >= 0; k--) {
      const child = (node as unknown as Record<string, Node | (Node | null)[] | null>)[keys[k] as string];
      if (!child) continue;
      if (!Array.isArray(child)) {
        child.parent = node;
        pending.push(child);
        continue;
      }
      for (let i = child.length - 1; i >= 0; i--) {
        const element = child[i];
        if (!element) continue;
        element.parent = node;
        pending.push(element);
      }
    }
  }
}

/** Like `walk`, over the code that `fn` itself runs: nested functions are visited but not entered. */
export function walkBody(fn: FunctionNode, visit: (node: Node) => void): void {
  if (!fn.body) return;
  walk(fn.body, (node) => {
    visit(node);
    return !isFunction(node);
  });
}

/** The expressions that a function returns. */
export const getReturnExpressions = memoize((fn: FunctionNode): Node[] => {
  if (fn.body && fn.body.type !== "BlockStatement") return [fn.body];
  const returns: Node[] = [];
  walkBody(fn, (node) => node.type === "ReturnStatement" && node.argument && returns.push(node.argument));
  return returns;
});

export function getConstructor(node: ClassNode): FunctionNode | undefined {
  for (const member of node.body.body) {
    if (member.type === "MethodDefinition" && member.kind === "constructor" && member.value.body) return member.value;
  }
  return undefined;
}

/** The calls of `super` in a class's constructor. */
export const getSuperCalls = memoize((node: ClassNode): CallNode[] => {
  const calls: CallNode[] = [];
  const constructor = getConstructor(node);
  if (constructor) {
    walkBody(constructor, (inner) => isCall(inner) && inner.callee.type === "Super" && calls.push(inner));
  }
  return calls;
});

export function isGetter(member: Node | null | undefined): boolean {
  return !!member && "kind" in member && member.kind === "get";
}

/** The name of a function or class: its own, or that of the variable, property or method holding it. */
export function getDeclaredName(node: FunctionNode | ClassNode): string | undefined {
  if (node.id && node.type.endsWith("Declaration")) return node.id.name;
  const holder = skipParentWrappers(node).parent;
  if (holder?.type === "VariableDeclarator" && holder.id.type === "Identifier") return holder.id.name;
  if (holder?.type === "AssignmentExpression") return getMemberPath(holder.left).at(-1);
  return getPropertyName(holder) ?? node.id?.name;
}

/** Whether `root` or a node inside it passes `test`. Only the nodes that pass `shouldEnter` are entered. */
export function someNode(root: Node, test: (node: Node) => boolean, shouldEnter?: (node: Node) => boolean): boolean {
  let found = false;
  walk(root, (node) => {
    found ||= test(node);
    return !found && (shouldEnter?.(node) ?? true);
  });
  return found;
}

/** The call of a method on `node`. */
export function getCallAsReceiver(node: Node): CallNode | undefined {
  const member = skipParentWrappers(node).parent;
  return member?.type === "MemberExpression" && unwrapExpression(member.object) === unwrapExpression(node)
    ? getCallAsCallee(member)
    : undefined;
}

/** Whether `node` is `null` or `undefined`. */
export function isNullishLiteral(node: Node): boolean {
  const value = unwrapExpression(node);
  return value.type === "Literal" ? value.value === null : value.type === "Identifier" && value.name === "undefined";
}
