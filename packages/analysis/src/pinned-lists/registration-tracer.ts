import { getIteratedList, isDeferredFunction } from "../ast/callbacks.ts";
import { getImportPath } from "../ast/imports.ts";
import { resolveInitializer, resolveObjectLiteral } from "../ast/initializers.ts";
import {
  findAncestor,
  getCallAsArgument,
  getCalleeName,
  getEnclosingFunction,
  getMemberName,
  getReceiver,
  isCall,
  isClass,
  isFunction,
  isLoop,
  unwrapExpression,
  walk,
} from "../ast/nodes.ts";
import type { CallNode, FunctionNode, Node } from "../ast/nodes.ts";
import { findReferences, getBoundIdentifiers, resolveBinding } from "../ast/scope.ts";
import type { SourceFile } from "../ast/source-file.ts";
import { encloses, getSourceFile } from "../ast/source-file.ts";
import { enterCall, evaluateArguments, evaluateDefinitionCall } from "../interpreter/calls.ts";
import { getInheritanceChain } from "../interpreter/classes.ts";
import { getElements } from "../interpreter/collections.ts";
import { enumerateExecutionPaths } from "../interpreter/execution-paths.ts";
import type { ExecutionPath } from "../interpreter/execution-paths.ts";
import { evaluate, evaluateLazily } from "../interpreter/expressions.ts";
import { getNestedFrame, LIMITS } from "../interpreter/frame.ts";
import type { Frame } from "../interpreter/frame.ts";
import { createThunk, flattenUnion } from "../interpreter/values.ts";
import type { Entry, Value } from "../interpreter/values.ts";
import { memoize } from "../memoize.ts";
import { getDefinitionAt } from "../models/definition-index.ts";
import { isHandler } from "../models/definitions.ts";
import type { ListDeclaration } from "./declarations.ts";
import { createRuntimeMember, getEntryMembers } from "./entries.ts";
import type { Member } from "./entries.ts";
import { describeMember, describeSource } from "./runtime-parts.ts";
import type { ServerIdentity } from "./server-identity.ts";

export interface Registration extends Member {
  /** The outermost call that leads to the registration. */
  callSite: Node;
  /** Whether it is written in the scope of the list's declaration, with a definition as its arguments. */
  isDirect: boolean;
  /** Whether it is made in a loop over a list that is sorted at run time. */
  isSorted: boolean;
}

/** What the calls and loops around a statement contribute to its registrations. */
interface CallContext {
  callSite?: Node;
  isConditional?: boolean;
  isSorted?: boolean;
  /** Inside a loop over an unknown list, the source of that list. */
  loopSource?: string;
}

const REGISTRATION_METHOD = /^(?:registerTool(?:Task)?|addTools?|tool)$/;
const REGISTRATION_TEXT = /\.(?:registerTool(?:Task)?|addTools?|tool)\b/;
/** Decides whether a package's function that receives the server may register tools. */
const REGISTRAR_NAME = /regist|tool|plugin/i;
const STORING_METHOD = /^(?:bind|set|add|push|has|delete)$/;
const SERVER_NAME = /server|mcp/i;
const MAX_CALL_COUNT = 50_000;

export const mayContainRegistrations = memoize((file: SourceFile) => REGISTRATION_TEXT.test(file.text));

function isSeparateFlow(node: Node): node is FunctionNode {
  return isDeferredFunction(node) || isHandler(node);
}

/** The calls that a function or module makes itself, in evaluation order. */
export const getFlowCalls = memoize((scope: Node): CallNode[] => {
  const calls: CallNode[] = [];
  walk(scope, (node) => {
    if (isCall(node)) calls.push(node);
    return node === scope || !(isClass(node) || isSeparateFlow(node));
  });
  return calls.sort((a, b) => a.end - b.end);
});

/** The method and receiver of a call that registers tools, also through a copy of the method made by `bind`. */
export function matchRegistrationCall(call: CallNode): { method: string; receiver: Node } | undefined {
  const initializer = resolveInitializer(call.callee);
  const callee = isCall(initializer) && getCalleeName(initializer) === "bind" ? getReceiver(initializer) : initializer;
  const member = callee && unwrapExpression(callee);
  if (member?.type !== "MemberExpression" || call.arguments.length === 0) return undefined;
  const method = getMemberName(member) ?? "";
  return REGISTRATION_METHOD.test(method) ? { method, receiver: member.object } : undefined;
}

function getRegisteredEntries(call: CallNode, method: string, frame: Frame): Entry[] {
  const [first, config] = call.arguments as [Node, ...Node[]];
  if (method === "addTools") return getElements(evaluate(first, frame), first, frame).entries;
  const positional = { form: "registration", node: call, sdk: "mcp", name: first } as const;
  const definition =
    getDefinitionAt(call, frame.context.project) ??
    (config && (call.arguments.length > 2 ? { ...positional, config } : positional));
  const value = definition
    ? createThunk(() => evaluateDefinitionCall(definition, frame))
    : evaluateLazily(first, frame);
  return [{ node: first, value, guards: [] }];
}

function describeLoopSource(call: CallNode): string {
  const getList = (node: Node): Node | undefined =>
    "right" in node && isLoop(node) ? node.right : getIteratedList(node);
  const loop = findAncestor(call, (node) => getList(node) !== undefined);
  return describeSource((loop && getList(loop)) ?? call, true);
}

function addExecutionPath(outer: CallContext, path: ExecutionPath, call: CallNode): CallContext {
  return {
    callSite: outer.callSite ?? call,
    isConditional: outer.isConditional || path.guards.length > 0,
    isSorted:
      outer.isSorted ||
      path.orderEffects.some(
        (effect) => effect.kind === "sort" && effect.input.entries.some(({ isSummary }) => !isSummary),
      ),
    loopSource: outer.loopSource ?? (path.sourceEntry?.isSummary ? describeLoopSource(call) : undefined),
  };
}

/** Follows control flow in evaluation order, into every function that can reach the server, and collects registrations. */
export class RegistrationTracer {
  readonly registrations: Registration[] = [];
  readonly #declaration: ListDeclaration;
  /** Undefined for a function, whose registrations count on any receiver. */
  readonly #identity: ServerIdentity | undefined;
  /** The files in which some variable holds the server. */
  readonly #serverFiles = new Set<SourceFile>();
  readonly #references: { node: Node; frame: Frame }[] = [];
  readonly #tracedScopes = new Set<Node>();
  /** Functions whose trace met no registration on any receiver. */
  readonly #irrelevantFunctions = new Set<Node>();
  readonly #callStack: Node[] = [];
  #callCount = 0;
  #registrationCallCount = 0;

  constructor(declaration: ListDeclaration, identity?: ServerIdentity) {
    this.#declaration = declaration;
    this.#identity = identity;
  }

  addReference(node: Node, frame: Frame): void {
    this.#serverFiles.add(getSourceFile(node));
    this.#identity?.addReference(node);
    this.#references.push({ node, frame });
  }

  traceFlow(frame: Frame, context: CallContext = {}): void {
    this.#tracedScopes.add(frame.owner);
    for (const call of getFlowCalls(frame.owner)) {
      if (++this.#callCount === MAX_CALL_COUNT) this.#addRuntimePart(call, frame, context);
      if (this.#callCount >= MAX_CALL_COUNT) return;
      frame.context.resetBudget();
      for (const path of enumerateExecutionPaths(call, frame.owner, frame, false)) {
        const isInitializer = this.#identity && !context.callSite && encloses(this.#declaration.value, call);
        if (isInitializer) this.#identity.ignoresAllocation = true;
        this.#traceCall(call, path.frame, addExecutionPath(context, path, call));
        if (isInitializer) this.#identity.ignoresAllocation = false;
      }
    }
  }

  /** Traces the callbacks and functions that use the server and that no traced call reaches. They run afterwards. */
  traceDeferredFunctions(): void {
    for (const { node, frame } of this.#references) {
      const fn = findAncestor(node, isSeparateFlow);
      if (!fn?.body || this.#tracedScopes.has(fn)) continue;
      const isRegistrar =
        getCallAsArgument(node) ?? getFlowCalls(fn).find((call) => encloses(call, node) && matchRegistrationCall(call));
      if (isRegistrar) this.traceFlow(getNestedFrame(frame, fn.body), { isConditional: true });
    }
  }

  #traceCall(call: CallNode, frame: Frame, context: CallContext): void {
    const registration = matchRegistrationCall(call);
    if (registration) {
      this.#registrationCallCount++;
      const { method, receiver } = registration;
      const isOnServer = this.#identity?.isServerChain(receiver, frame) ?? !getImportPath(call.callee);
      if (isOnServer) return this.#addRegistration(call, method, frame, context);
    }
    const serverIndexes = call.arguments.flatMap((argument, index) =>
      this.#isServerArgument(argument, frame) ? index : [],
    );
    const receiver = getReceiver(call);
    const isPassed = serverIndexes.length > 0 || (receiver && this.#identity?.containsServer(receiver, frame));
    const callee = evaluate(call.callee, frame);
    // Without the server as an argument, finding the callers that supply a callback is not worth a search.
    for (const target of callee.kind === "union" && !isPassed ? [] : flattenUnion(callee)) {
      if (target.kind === "function" || target.kind === "class") {
        if (isPassed || this.#mayReachServer(target.node)) {
          this.#traceCallee(target, call, serverIndexes, frame, context);
        }
      } else if (serverIndexes.length > 0 && this.#mayRegisterTools(target, call)) {
        return this.#addRuntimePart(call, frame, context);
      }
    }
  }

  #isServerArgument(argument: Node, frame: Frame): boolean {
    const identity = this.#identity;
    if (identity) {
      // An adapter such as `{ addTool: (tool) => server.addTool(wrap(tool)) }` stands for the server.
      const registersOnServer = (part: Node): boolean => {
        const fn = part.type === "Property" ? unwrapExpression(part.value) : undefined;
        const calls = isFunction(fn) ? getFlowCalls(fn).flatMap((call) => matchRegistrationCall(call) ?? []) : [];
        return calls.some(({ receiver }) => identity.isServerChain(receiver, frame.context.getFrameAt(receiver)));
      };
      return (
        identity.containsServer(argument, frame) || !!resolveObjectLiteral(argument)?.properties.some(registersOnServer)
      );
    }
    const binding = resolveBinding(unwrapExpression(argument));
    return binding?.kind === "parameter" && SERVER_NAME.test(binding.id.name);
  }

  #mayReachServer(callee: Node): boolean {
    const file = getSourceFile(callee);
    return !this.#irrelevantFunctions.has(callee) && (this.#serverFiles.has(file) || mayContainRegistrations(file));
  }

  /** Whether a call that receives the server, and whose callee cannot be read, stands for tools. */
  #mayRegisterTools(callee: Value, call: CallNode): boolean {
    const specifier = callee.kind === "external" ? callee.module : undefined;
    if (callee.kind === "literal" || STORING_METHOD.test(getCalleeName(call))) return false;
    return (
      specifier?.startsWith(".") || REGISTRAR_NAME.test(`${specifier} ${describeSource(call.callee, false, false)}`)
    );
  }

  #traceCallee(
    callee: Extract<Value, { kind: "function" | "class" }>,
    call: CallNode,
    serverIndexes: number[],
    frame: Frame,
    context: CallContext,
  ): void {
    const instance = callee.kind === "class" ? evaluate(call, frame) : undefined;
    const constructors = instance?.kind === "instance" ? getInheritanceChain(instance).toReversed() : [];
    const receiver = getReceiver(call);
    const calleeFrames =
      callee.kind === "function"
        ? [enterCall(callee, evaluateArguments(call, frame), frame, receiver && evaluate(receiver, frame))]
        : constructors.map(({ construction }) => construction);
    const countBefore = this.#registrationCallCount;
    for (const calleeFrame of calleeFrames) {
      if (!calleeFrame || !isFunction(calleeFrame.owner) || this.#callStack.includes(calleeFrame.owner)) continue;
      const { params } = calleeFrame.owner;
      for (const id of serverIndexes.flatMap((index) => getBoundIdentifiers(params[index] ?? null))) {
        const binding = resolveBinding(id);
        for (const reference of binding ? findReferences(binding) : []) this.addReference(reference, calleeFrame);
      }
      this.#callStack.push(calleeFrame.owner);
      if (this.#callStack.length <= LIMITS.calls) this.traceFlow(calleeFrame, context);
      else if (serverIndexes.length > 0) this.#addRuntimePart(call, frame, context);
      this.#callStack.pop();
    }
    if (this.#registrationCallCount === countBefore) this.#irrelevantFunctions.add(callee.node);
  }

  #addRegistration(call: CallNode, method: string, frame: Frame, context: CallContext): void {
    const { node, value } = this.#declaration;
    const isDirect =
      context.callSite === call &&
      getDefinitionAt(call, frame.context.project) !== undefined &&
      (this.#identity
        ? resolveBinding(unwrapExpression(getReceiver(call) as Node))?.declaration === node
        : getEnclosingFunction(call) === unwrapExpression(value));
    for (const member of getRegisteredEntries(call, method, frame).flatMap((entry) => getEntryMembers(entry, frame))) {
      const source = member.name === null ? (context.loopSource ?? describeMember(member)) : undefined;
      this.#addMember({ ...member, source, node: call }, context, isDirect);
    }
  }

  #addRuntimePart(call: CallNode, frame: Frame, context: CallContext): void {
    const source = context.loopSource ?? describeSource(call.callee, true, false);
    this.#addMember({ ...createRuntimeMember(call, frame), source }, context, false);
  }

  #addMember(member: Member, { callSite, isConditional, isSorted = false }: CallContext, isDirect: boolean): void {
    this.registrations.push({
      ...member,
      isConditional: isConditional || member.isConditional,
      callSite: callSite ?? member.node,
      isDirect,
      isSorted,
    });
  }
}
