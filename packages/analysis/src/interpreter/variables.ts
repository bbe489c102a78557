import { getBindingImport } from "../ast/imports.ts";
import { findAncestor, getPropertyName, isClass, isFunction } from "../ast/nodes.ts";
import type { FunctionNode, Identifier, Node } from "../ast/nodes.ts";
import { findReferences, resolveBinding } from "../ast/scope.ts";
import type { Binding } from "../ast/scope.ts";
import { AbstractLocation } from "./abstract-location.ts";
import { asCollection, createCollection, deriveCollection, getElements, joinElements } from "./collections.ts";
import { createOperand, evaluate, evaluateLazily } from "./expressions.ts";
import { getDeclaringFrame, memoizeInFrame } from "./frame.ts";
import type { Frame } from "./frame.ts";
import { readComputedMember, readMember } from "./members.ts";
import { importValue } from "./modules.ts";
import { evaluateParameter } from "./parameters.ts";
import { applyDeclaredType } from "./types.ts";
import { createConstantThunk, createExternal, createUnion, isNullish, mapUnion, UNDEFINED, UNKNOWN } from "./values.ts";
import type { Operand, Value } from "./values.ts";

function evaluateRestElement(whole: Value, pattern: Node, rest: Node, frame: Frame): Value {
  if (whole.kind === "external") return whole;
  const source = asCollection(whole, rest, frame);
  if (pattern.type === "ArrayPattern") {
    return deriveCollection(source, rest, frame, source.entries.slice(pattern.elements.length - 1));
  }
  const taken = pattern.type === "ObjectPattern" ? pattern.properties.map(getPropertyName) : [];
  const entries = source.entries.filter(({ key }) => key === undefined || !taken.includes(key));
  return { ...deriveCollection(source, rest, frame, entries), tool: source.tool };
}

function applyDefault(value: Value, fallback: Operand, node: Node, frame: Frame): Value {
  if (value.kind === "union") {
    return mapUnion(value, frame.context, (member) => applyDefault(member, fallback, node, frame), true);
  }
  if (value.kind !== "external") return isNullish(value) ? fallback.value() : value;
  return createUnion(node, [
    { node, value: createConstantThunk(value), guards: [] },
    { ...fallback, guards: [] },
  ]);
}

/** The value of `target`, a part of the pattern `root`, when `whole` is assigned to `root`. */
function destructure(target: Node, root: Node, whole: () => Value, frame: Frame): Value {
  const parent = target.parent;
  if (target === root || !parent) return whole();
  if (parent.type === "RestElement" && parent !== root && parent.parent) {
    return evaluateRestElement(destructure(parent.parent, root, whole, frame), parent.parent, parent, frame);
  }
  const outer = destructure(parent, root, whole, frame);
  switch (parent.type) {
    case "Property": {
      const key = getPropertyName(parent);
      return key === undefined
        ? readComputedMember(outer, createOperand(parent.key, frame), parent, frame)
        : readMember(outer, key, parent, frame);
    }
    case "ArrayPattern":
      return readMember(outer, String((parent.elements as unknown[]).indexOf(target)), target, frame);
    case "AssignmentPattern":
      return applyDefault(outer, createOperand(parent.right, frame), target, frame);
    default:
      return outer;
  }
}

export function readParameter(id: Node, fn: FunctionNode, frame: Frame): Value {
  const root = id.parent === fn ? id : (findAncestor(id, (node) => node.parent === fn) as Node);
  const index = (fn.params as Node[]).indexOf(root);
  const whole = memoizeInFrame(frame, index, () => evaluateParameter(fn, index, frame));
  return destructure(id, root, whole, frame);
}

function evaluateDeclarator({ id, declaration }: Binding, frame: Frame): Value {
  if (declaration.type !== "VariableDeclarator") return UNKNOWN;
  const loop = declaration.parent?.parent;
  const whole = memoizeInFrame(frame, declaration, () => {
    if (declaration.init) return evaluateLazily(declaration.init, frame);
    if (loop?.type !== "ForOfStatement" && loop?.type !== "ForInStatement") return createConstantThunk(UNDEFINED);
    const element = frame.owner === loop ? frame.args?.[0] : undefined;
    if (element || loop.type === "ForInStatement") return element ?? createConstantThunk(UNKNOWN);
    return () => joinElements(getElements(evaluate(loop.right, frame), loop.right, frame), id);
  });
  return applyDeclaredType(destructure(id, declaration.id, whole, frame), id.typeAnnotation, frame);
}

function getInitialValue(binding: Binding, frame: Frame): Value {
  const { declaration, id } = binding;
  if (binding.kind === "parameter") return readParameter(id, declaration as FunctionNode, frame);
  if (isFunction(declaration) || isClass(declaration)) return evaluate(declaration, frame);
  if (declaration.type === "TSEnumDeclaration") {
    const entries = declaration.body.members.map((member) => ({
      node: member,
      key: member.id.type === "Identifier" ? member.id.name : undefined,
      value: member.initializer
        ? evaluateLazily(member.initializer, frame)
        : createConstantThunk(createExternal(member)),
      guards: [],
    }));
    return createCollection("record", declaration, frame, entries);
  }
  const imported = declaration.type === "VariableDeclarator" ? undefined : getBindingImport(binding);
  return imported ? importValue(imported, id, frame) : evaluateDeclarator(binding, frame);
}

export function getLocation(binding: Binding, frame: Frame): AbstractLocation {
  const homeFrame = getDeclaringFrame(frame, binding.scope);
  return memoizeInFrame(homeFrame, binding, () => {
    const isFixed = binding.kind === "function" || binding.kind === "class";
    const references = isFixed ? [] : findReferences(binding);
    return new AbstractLocation(
      () => getInitialValue(binding, homeFrame),
      [{ scope: binding.scope, frame: homeFrame, references }],
    );
  });
}

/** A variable's value after every change that its scope makes to it. */
export function readBinding(binding: Binding, frame: Frame): Value {
  return getLocation(binding, frame).read();
}

export function readVariable(id: Identifier, frame: Frame): Value {
  const binding = resolveBinding(id);
  if (binding) return getLocation(binding, frame).read(id);
  return id.name === "undefined" ? UNDEFINED : createExternal(id, { module: "", path: [id.name] });
}
