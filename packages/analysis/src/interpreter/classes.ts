import { findFieldReferences } from "../ast/classes.ts";
import { getConstructor, getPropertyName, isClass, isFunction } from "../ast/nodes.ts";
import type { ClassNode, Node } from "../ast/nodes.ts";
import { getBoundIdentifiers } from "../ast/scope.ts";
import { memoize } from "../memoize.ts";
import { getSuperArguments } from "../models/definitions.ts";
import { AbstractLocation } from "./abstract-location.ts";
import { invoke } from "./calls.ts";
import { evaluate, evaluateLazily } from "./expressions.ts";
import { enterFrame, memoizeInFrame } from "./frame.ts";
import type { Frame } from "./frame.ts";
import { getInstanceOfType, applyDeclaredType } from "./types.ts";
import { createExternal, createThunk, isNullish, UNDEFINED, UNKNOWN } from "./values.ts";
import type { ClassValue, Instance, Thunk, Value } from "./values.ts";
import { readParameter } from "./variables.ts";

const MAX_INHERITANCE = 12;

/** One class in an instance's chain, with the frames of its body and its constructor for that instance. */
interface ClassFrames {
  node: ClassNode;
  body: Frame;
  construction?: Frame;
}

const chainsByInstance = new WeakMap<Instance, ClassFrames[]>();

/** The instance's class and its project-defined ancestors, most derived first. */
export function getInheritanceChain(instance: Instance): ClassFrames[] {
  let chain = chainsByInstance.get(instance);
  if (chain) return chain;
  chainsByInstance.set(instance, (chain = []));
  let args = instance.construction?.args;
  const caller = instance.construction?.caller;
  for (let classValue: Value = instance.classValue; classValue.kind === "class" && chain.length < MAX_INHERITANCE;) {
    const { node, frame }: ClassValue = classValue;
    const body = enterFrame(frame, node, { self: instance, args: instance.construction && [], caller });
    const constructor = getConstructor(node);
    const construction = constructor && enterFrame(body, constructor, { args, caller });
    if (construction) args = getSuperArguments(node).map((argument) => evaluateLazily(argument, construction));
    chain.push({ node, body, construction });
    classValue = node.superClass ? evaluate(node.superClass, frame) : UNKNOWN;
  }
  return chain;
}

export function getSummaryInstance(classValue: ClassValue): Instance {
  return memoizeInFrame(classValue.frame, classValue.node.body, () => ({
    kind: "instance",
    node: classValue.node,
    classValue,
  }));
}

export function getThisValue(frame: Frame): Value {
  for (let current: Frame | undefined = frame; current; current = current.parent) {
    if (current.self) return current.self;
    const member = current.owner.parent;
    if (isClass(current.owner) && current.parent) {
      return getSummaryInstance({ kind: "class", node: current.owner, frame: current.parent });
    }
    if (!isFunction(current.owner) || current.owner.type === "ArrowFunctionExpression") continue;
    if (member?.type === "Property" && member.parent && current.parent) return evaluate(member.parent, current.parent);
    if (member?.type !== "MethodDefinition") return UNKNOWN;
    if (member.static && current.parent?.parent) return evaluate(current.parent.owner, current.parent.parent);
  }
  return UNKNOWN;
}

export function getSuperValue(frame: Frame): Value {
  let current: Frame | undefined = frame;
  while (current && !isClass(current.owner)) current = current.parent;
  const base =
    current?.parent && isClass(current.owner) && current.owner.superClass
      ? evaluate(current.owner.superClass, current.parent)
      : UNKNOWN;
  return base.kind === "class" ? getSummaryInstance(base) : UNKNOWN;
}

const groupMembersByName = memoize((node: ClassNode) => Map.groupBy(node.body.body, getPropertyName));

function findMembersNamed(node: ClassNode, name: string, isStatic: boolean): Node[] {
  return (
    groupMembersByName(node)
      .get(name)
      ?.filter((member) => "static" in member && member.static === isStatic) ?? []
  );
}

function evaluateMethod(member: Node, body: Frame, self: Value): Value | undefined {
  if (member.type !== "MethodDefinition" || !member.value.body || member.kind === "set") return undefined;
  const method: Value = { kind: "function", node: member.value, frame: body, self };
  return member.kind === "get" ? invoke(method, [], member, body) : method;
}

/** The initial value and the type with which one class of a chain declares the field `name`. */
function findFieldDeclaration(
  { node, body, construction }: ClassFrames,
  name: string,
): { value?: Thunk; type?: Node | null } | undefined {
  const [member] = findMembersNamed(node, name, false);
  if (member?.type === "PropertyDefinition") {
    return { value: member.value ? evaluateLazily(member.value, body) : undefined, type: member.typeAnnotation };
  }
  const fn = getConstructor(node);
  const id = fn?.params
    .flatMap((param) => (param.type === "TSParameterProperty" ? getBoundIdentifiers(param) : []))
    .find((param) => param.name === name);
  return fn && id && construction
    ? { value: () => readParameter(id, fn, construction), type: id.typeAnnotation }
    : undefined;
}

function createFieldReader(instance: Instance, chain: ClassFrames[], name: string): (reference?: Node) => Value {
  for (const { node, body } of chain) {
    const method = findMembersNamed(node, name, false).find(
      (member) => member.type === "MethodDefinition" && member.value.body && member.kind !== "set",
    );
    if (method) return createThunk(() => evaluateMethod(method, body, instance) ?? UNKNOWN);
  }
  const declarations = chain.flatMap((frames) => findFieldDeclaration(frames, name) ?? []);
  const initial = declarations.find(({ value }) => value)?.value;
  const type = declarations.find((declaration) => declaration.type)?.type;
  const scopes = chain.toReversed().map(({ node, body, construction }) => ({
    scope: node,
    frame: body,
    construction,
    references: findFieldReferences(node, name),
  }));
  const location = new AbstractLocation(() => initial?.() ?? UNDEFINED, scopes);
  const { body } = chain[0] as ClassFrames;
  return (reference) => {
    // A field whose declared type is a class is the summary instance of that class.
    const typedInstance = getInstanceOfType(type, body);
    const value = typedInstance ?? location.read(reference);
    // A field with no visible write is set by a subclass or by external code.
    const isUnset = !initial && isNullish(value);
    return applyDeclaredType(
      isUnset ? createExternal(reference ?? instance.node, { path: [name] }) : value,
      type,
      body,
    );
  };
}

/** The member `name` of `instance`. `reference` is the read, which may precede some of the writes. */
export function readField(instance: Instance, name: string, reference?: Node): Value {
  const chain = getInheritanceChain(instance);
  const body = chain[0]?.body;
  return body
    ? memoizeInFrame(body, `field ${name}`, () => createFieldReader(instance, chain, name))(reference)
    : UNKNOWN;
}

export function readStatic(classValue: ClassValue, name: string): Value {
  const body = memoizeInFrame(classValue.frame, classValue.node.id ?? classValue.node.body.body, () =>
    enterFrame(classValue.frame, classValue.node, { self: classValue, args: [] }),
  );
  const value = memoizeInFrame(body, `field ${name}`, () =>
    createThunk(() => {
      const member = findMembersNamed(classValue.node, name, true).at(-1);
      if (member?.type !== "PropertyDefinition") return (member && evaluateMethod(member, body, classValue)) ?? UNKNOWN;
      const scope = {
        scope: classValue.node,
        frame: body,
        references: findFieldReferences(classValue.node, name, true),
      };
      const stored = new AbstractLocation(
        () => (member.value ? evaluate(member.value, body) : UNKNOWN),
        [scope],
      ).read();
      return applyDeclaredType(stored, member.typeAnnotation, body);
    }),
  );
  return value();
}
