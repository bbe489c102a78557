import {
  contains,
  findAncestor,
  findReferences,
  getMemberName,
  getMemberPath,
  getPropertyName,
  getSourceFile,
  isClass,
  isExported,
  isFunction,
  memoize,
  resolveBinding,
  skipParentWrappers,
  unwrapExpression,
  unwrapFreeze,
  walk,
} from "@prompt-cache/analysis";
import type { Binding, ClassNode, FunctionNode, MemberNode, Node, Project, SourceFile } from "@prompt-cache/analysis";
import { isAssigned } from "../ast/nodes.ts";
import { findThisReferences } from "../safety/captures.ts";
import { resolveConstantExpression, traceConstantExpression } from "./resolve.ts";

const getAccessesByName = memoize((file: SourceFile) => {
  const accesses: MemberNode[] = [];
  walk(file.program, (node) => {
    if (node.type === "MemberExpression") accesses.push(node);
  });
  return Map.groupBy(accesses, getMemberName);
});

/** Every access in `file` to a member called `name`, of any object. */
export function findMemberAccesses(name: string | undefined, file: SourceFile): MemberNode[] {
  return name === undefined ? [] : (getAccessesByName(file).get(name) ?? []);
}

function isMemberAssigned(name: string | undefined, file: SourceFile): boolean {
  return findMemberAccesses(name, file).some(isAssigned);
}

/** Whether `reference` only reads a named member of its object, or constructs it, so that nothing else receives it. */
function isMemberRead(reference: Node): boolean {
  const outer = skipParentWrappers(reference);
  const { parent } = outer;
  if (parent?.type === "MemberExpression") return getMemberName(parent) !== undefined || !isAssigned(parent);
  return parent?.type === "NewExpression"
    ? parent.callee === outer
    : /^TS(TypeQuery|QualifiedName)$/.test(parent?.type ?? "");
}

/** Whether the object or class in `binding` is exported, or is passed to code that could assign to its members. */
function isExposed(binding: Binding): boolean {
  return isExported(binding) || !findReferences(binding).every(isMemberRead);
}

/** Whether code other than the class's own may subclass it or assign to its members. */
export function isClassExposed(owner: ClassNode): boolean {
  const binding = owner.type === "ClassDeclaration" && owner.id ? resolveBinding(owner.id) : undefined;
  return !binding || owner.decorators.length > 0 || isExposed(binding);
}

/** For `this.name`, the method or field initializer that the enclosing class declares under that name. */
export function getOwnMemberValue(node: Node): Node | undefined {
  const [object, name, ...rest] = getMemberPath(node);
  const owner = object === "this" && rest.length === 0 ? findAncestor(node, isClass) : undefined;
  const member = owner?.body.body.findLast((element) => getPropertyName(element) === name);
  return member && "value" in member ? (member.value ?? undefined) : undefined;
}

/** The initializer of the static field `name`, unless the class's own file may assign to the field. */
export function getStaticInitializer(owner: ClassNode, name: string | undefined): Node | undefined {
  const statics = owner.body.body.filter((member) => member.type === "StaticBlock" || member.static);
  const field = statics.findLast((member) => getPropertyName(member) === name);
  if (field?.type !== "PropertyDefinition" || isMemberAssigned(name, getSourceFile(owner))) return undefined;
  const thisReferences = findThisReferences(owner).filter((node) => statics.some((member) => contains(member, node)));
  return thisReferences.every(isMemberRead) ? (field.value ?? undefined) : undefined;
}

/** Whether the method that `callee` names may differ from the one written in its class or object. */
export function mayBeReplaced(project: Project, callee: Node): boolean {
  const member = unwrapExpression(callee);
  const { origins } = traceConstantExpression(project, member);
  if (origins.some(({ isReassignable }) => isReassignable)) return true;
  if (member.type !== "MemberExpression") return false;
  const name = getMemberName(member);
  const owner = unwrapExpression(member.object).type === "ThisExpression" ? findAncestor(member, isClass) : undefined;
  if (owner) return isMemberAssigned(name, getSourceFile(owner)) || (!name?.startsWith("#") && isClassExposed(owner));

  return origins.some(
    ({ binding, value }) =>
      value &&
      unwrapFreeze(value).type === "ObjectExpression" &&
      (!binding || isExposed(binding) || isMemberAssigned(name, getSourceFile(value))),
  );
}

/** The project's function that `callee` is certain to be. */
export function resolveCallee(project: Project, callee: Node): FunctionNode | undefined {
  const value = getOwnMemberValue(callee) ?? resolveConstantExpression(project, callee);
  return isFunction(value) && !mayBeReplaced(project, callee) ? value : undefined;
}
