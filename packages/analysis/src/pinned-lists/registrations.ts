import { findFieldReferences } from "../ast/classes.ts";
import { findAncestor, getCalleeName, isCall, isClass, isFunction, unwrapExpression } from "../ast/nodes.ts";
import type { Node } from "../ast/nodes.ts";
import { findReferences, resolveBinding } from "../ast/scope.ts";
import { getSourceFile } from "../ast/source-file.ts";
import { getInheritanceChain, getSummaryInstance, readField } from "../interpreter/classes.ts";
import { evaluate } from "../interpreter/expressions.ts";
import type { Frame } from "../interpreter/frame.ts";
import type { Collection } from "../interpreter/values.ts";
import { readBinding } from "../interpreter/variables.ts";
import { getEvaluationOrder } from "../module-graph/import-graph.ts";
import { findConstantReferences } from "../module-graph/references.ts";
import type { ListDeclaration } from "./declarations.ts";
import {
  getFlowCalls,
  matchRegistrationCall,
  mayContainRegistrations,
  RegistrationTracer,
} from "./registration-tracer.ts";
import type { Registration } from "./registration-tracer.ts";
import { ServerIdentity } from "./server-identity.ts";

const SERVER_CLASS = /(?:server|mcp)$/i;
const SERVER_FACTORY = /^(?:create|build|make|get|init|new)\w*(?:server|mcp)$/i;

function traceFunction(declaration: ListDeclaration, body: Node, frame: Frame): RegistrationTracer {
  const tracer = new RegistrationTracer(declaration);
  tracer.addReference(declaration.id, frame);
  tracer.traceFlow(frame.context.getFrameAt(body));
  return tracer;
}

function traceVariable(declaration: ListDeclaration, frame: Frame): RegistrationTracer | undefined {
  const { context } = frame;
  const binding = resolveBinding(declaration.id);
  if (!binding) return undefined;
  const tracer = new RegistrationTracer(declaration, new ServerIdentity(declaration.node, readBinding(binding, frame)));
  const file = getSourceFile(declaration.node);
  const references = findConstantReferences(binding.id, context.project) ?? findReferences(binding);
  for (const node of [binding.id, ...references]) {
    tracer.addReference(node, getSourceFile(node) === file ? frame : context.getModuleFrame(getSourceFile(node)));
  }
  if (references.every((node) => getSourceFile(node) === file)) tracer.traceFlow(frame);
  else {
    const modules = getEvaluationOrder(context.project, file.path).flatMap(
      (path) => context.project.getSourceFile(path) ?? [],
    );
    for (const module of modules) tracer.traceFlow(context.getModuleFrame(module));
  }
  return tracer;
}

function traceField(declaration: ListDeclaration, frame: Frame): RegistrationTracer | undefined {
  const owner = findAncestor(declaration.node, isClass);
  const classValue = owner && evaluate(owner, frame.context.getFrameAt(owner));
  if (classValue?.kind !== "class") return undefined;
  const instance = getSummaryInstance(classValue);
  const [layer] = getInheritanceChain(instance);
  if (!layer) return undefined;
  const tracer = new RegistrationTracer(
    declaration,
    new ServerIdentity(declaration.node, readField(instance, declaration.name)),
  );
  for (const node of findFieldReferences(classValue.node, declaration.name)) tracer.addReference(node, layer.body);
  if (layer.construction) tracer.traceFlow(layer.construction);
  return tracer;
}

/** Whether `declaration` is a function that contains a registration call, or a variable that is the receiver of one. */
function hasOwnRegistrations({ id, node, value }: ListDeclaration): boolean {
  const fn = unwrapExpression(value);
  if (!mayContainRegistrations(getSourceFile(node))) return false;
  if (isFunction(fn)) return getFlowCalls(fn).some(matchRegistrationCall);
  const binding = node.type === "VariableDeclarator" ? resolveBinding(id) : undefined;
  return (binding ? findReferences(binding) : []).some((reference) => {
    const call = reference.parent?.parent;
    return isCall(call) && matchRegistrationCall(call)?.receiver === reference;
  });
}

/** False for a declaration that is neither a server nor a function that registers tools. Nothing is evaluated. */
export function mayBeServer(declaration: ListDeclaration): boolean {
  const value = unwrapExpression(declaration.value);
  const creation = value.type === "AwaitExpression" ? value.argument : value;
  if (declaration.node.type === "Property" && !isFunction(value)) return false;
  if (hasOwnRegistrations(declaration)) return true;
  if (isFunction(value)) return /^(?:regist|(?:create|build|make)\w*(?:server|mcp))/i.test(declaration.name);
  return (
    isCall(creation) &&
    (creation.type === "NewExpression" ? SERVER_CLASS : SERVER_FACTORY).test(getCalleeName(creation))
  );
}

/**
 * The tools that are registered on the server, or by the function, that `declaration` declares, in order. Undefined if
 * there are none. `value` is the declaration's value as a collection.
 */
export function traceRegistrations(declaration: ListDeclaration, value: Collection): Registration[] | undefined {
  const isList = value.shape !== "record" && value.entries.some(({ isSummary }) => !isSummary);
  if (!mayBeServer(declaration) || (isList && !hasOwnRegistrations(declaration))) return undefined;
  const frame = value.frame.context.getFrameAt(declaration.value);
  const fn = unwrapExpression(declaration.value);
  const tracer = isFunction(fn)
    ? traceFunction(declaration, fn.body ?? fn, frame)
    : (declaration.node.type === "VariableDeclarator" ? traceVariable : traceField)(declaration, frame);
  tracer?.traceDeferredFunctions();
  return tracer?.registrations.length ? tracer.registrations : undefined;
}
