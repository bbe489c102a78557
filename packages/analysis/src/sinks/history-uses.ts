import { getIteratedList } from "../ast/callbacks.ts";
import { resolveObjectLiteral } from "../ast/initializers.ts";
import { resolveBinding } from "../ast/scope.ts";
import {
  getArgumentIndex,
  getCallAsArgument,
  getCallAsCallee,
  getCallAsReceiver,
  getCalleeName,
  getEnclosingFunction,
  getMemberName,
  getPropertyName,
  getReceiver,
  isCall,
  skipParentWrappers,
  walk,
} from "../ast/nodes.ts";
import type { CallNode, FunctionNode, Node, ObjectNode } from "../ast/nodes.ts";
import { findLocalReferences, getOwnFieldName } from "../ast/slices.ts";
import { getSourceFile } from "../ast/source-file.ts";
import { findFunctionUses, resolveFunction } from "../call-graph/function-uses.ts";
import { matchesHeuristic } from "../heuristics/heuristics.ts";
import { isHistoryHook } from "../models/histories.ts";
import { findRequests } from "../models/requests.ts";
import { HISTORY_KEYS, SYSTEM_KEYS } from "../models/sdk-models.ts";
import type { Project } from "../project/project.ts";
import { isObserverCall } from "./forward-flow.ts";
import { LIST_METHODS } from "./histories.ts";

/** Functions that a list is followed through, in either direction. */
const MAX_FUNCTION_DEPTH = 4;

/** Where a list ends up. A use that only displays or measures it is not listed. */
export interface HistoryUse {
  /** `sent`: in a request. `stored`: in a field or a store. `escaped`: in code that cannot be seen. */
  kind: "sent" | "stored" | "escaped";
  node: Node;
  /** The calls and the statement through which the list got there. */
  path: Node[];
}

interface FlowState {
  /** The key under which the current value holds the list. Undefined if it is the list. */
  field?: string;
  /** The calls that were entered and have not returned. */
  stack: CallNode[];
  path: Node[];
}

function isRequestField(key: string | undefined): boolean {
  return key === "model" || key === "tools" || SYSTEM_KEYS.includes(key ?? "");
}

function isRequestBody(object: ObjectNode): boolean {
  return (
    object.properties.map(getPropertyName).some(isRequestField) ||
    findRequests(getSourceFile(object)).some(({ options }) => options === object)
  );
}

/** Whether `node` is a parameter that holds a request body, as a proxy's does: its function also reads the model or tools. */
function isRequestParameter(node: Node): boolean {
  const readsRequestField = ({ parent }: Node): boolean =>
    parent?.type === "MemberExpression" && isRequestField(getMemberName(parent));
  return resolveBinding(node)?.kind === "parameter" && findLocalReferences(node).some(readsRequestField);
}

class HistoryFlow {
  readonly uses: HistoryUse[] = [];
  readonly #project: Project;
  readonly #visited = new Set<Node>();

  constructor(project: Project) {
    this.#project = project;
  }

  #add(kind: HistoryUse["kind"], node: Node, { path }: FlowState): void {
    this.uses.push({ kind, node, path: [...path, node] });
  }

  followValue(expression: Node, state: FlowState): void {
    const node = skipParentWrappers(expression);
    const { parent } = node;
    if (!parent || this.#visited.has(node)) return;
    this.#visited.add(node);
    switch (parent.type) {
      case "ConditionalExpression":
        return parent.test === node ? undefined : this.followValue(parent, state);
      case "AwaitExpression":
      case "LogicalExpression":
        return this.followValue(parent, state);
      case "SpreadElement":
        return isCall(parent.parent)
          ? this.#followArgument(parent, parent.parent, state)
          : this.followValue(parent.parent as Node, state);
      case "Property":
        return parent.value === node && parent.parent?.type === "ObjectExpression"
          ? this.#followProperty(getPropertyName(parent), parent.parent, state)
          : undefined;
      case "MemberExpression":
        return parent.object === node ? this.#followMember(node, getMemberName(parent), state) : undefined;
      case "VariableDeclarator":
        return this.#followPattern(parent.id, state);
      case "AssignmentExpression":
        return parent.right === node ? this.#followAssignment(parent, parent.left, state) : undefined;
      case "ForOfStatement":
        return this.#followInsertions(parent.body, state);
      case "ReturnStatement":
      case "ArrowFunctionExpression":
        return this.#followResult(getEnclosingFunction(node), state);
      default:
        return getCallAsArgument(node) && this.#followArgument(node, parent as CallNode, state);
    }
  }

  /** Follows the reads of a variable or `this` field. */
  followVariable(variable: Node, state: FlowState): void {
    for (const reference of findLocalReferences(variable)) this.followValue(reference, state);
  }

  #followPattern(pattern: Node, state: FlowState): void {
    if (pattern.type === "AssignmentPattern") return this.#followPattern(pattern.left, state);
    if (pattern.type !== "ObjectPattern") return this.followVariable(pattern, state);
    // A query's result holds its rows in a field.
    const fields = state.field === undefined ? ["rows", "data"] : [state.field];
    for (const property of pattern.properties) {
      if (property.type === "Property" && fields.includes(getPropertyName(property) ?? "")) {
        this.#followPattern(property.value, { ...state, field: undefined });
      }
    }
  }

  #followProperty(key: string | undefined, object: ObjectNode, state: FlowState): void {
    const call = getCallAsArgument(object);
    if (state.field !== undefined || (call && isObserverCall(call))) return;
    const isHistoryKey = HISTORY_KEYS.includes(key ?? "") || matchesHeuristic("history", key);
    if (isHistoryKey && isRequestBody(object)) this.#add("sent", object, state);
    else if (isHistoryKey) this.followValue(object, { ...state, field: key });
  }

  #followMember(object: Node, name: string | undefined, state: FlowState): void {
    const call = getCallAsReceiver(object);
    if (state.field !== undefined || name === "rows") {
      if (name === (state.field ?? name)) this.followValue(object.parent as Node, { ...state, field: undefined });
    } else if (call && name === "forEach") this.#followInsertions(call, state);
    else if (call && LIST_METHODS.test(name ?? "")) this.followValue(call, state);
    else if (call && name === "entries") this.followValue(call, state);
  }

  /** Follows the lists that a loop over the history fills. */
  #followInsertions(body: Node, state: FlowState): void {
    walk(body, (node) => {
      const receiver = isCall(node) && getCalleeName(node) === "push" ? getReceiver(node) : undefined;
      if (receiver) this.followVariable(receiver, state);
    });
  }

  #followAssignment(assignment: Node, target: Node, state: FlowState): void {
    if (target.type !== "MemberExpression") {
      const binding = resolveBinding(target);
      const isOuterVariable = binding && getEnclosingFunction(binding.id) !== getEnclosingFunction(assignment);
      if (isOuterVariable && matchesHeuristic("history", binding.name)) this.#add("stored", assignment, state);
      return this.#followPattern(target, state);
    }
    const fn = getEnclosingFunction(assignment);
    const name = getMemberName(target);
    if (!HISTORY_KEYS.includes(name ?? "") && !matchesHeuristic("history", name)) return;
    if ((fn && isHistoryHook(fn)) || isRequestParameter(target.object)) return this.#add("sent", assignment, state);
    const isLocalObject = resolveObjectLiteral(target.object) !== undefined;
    if (isLocalObject) return this.followVariable(target.object, { ...state, field: name });
    this.#add("stored", assignment, state);
    if (getOwnFieldName(target) !== undefined) this.followVariable(target, state);
  }

  #followResult(fn: FunctionNode | undefined, state: FlowState): void {
    if (!fn) return;
    if (isHistoryHook(fn)) return this.#add("sent", fn, state);
    const caller = state.stack.at(-1);
    if (caller) return this.followValue(caller, { ...state, stack: state.stack.slice(0, -1) });
    const wrapper = getCallAsCallee(fn) ?? (getIteratedList(fn) && getCallAsArgument(fn));
    if (wrapper) return this.followValue(wrapper, state);
    if (getCallAsArgument(fn) || state.path.length >= MAX_FUNCTION_DEPTH) return;
    const uses = findFunctionUses(fn, this.#project);
    const hook = uses.find(isHistoryHook);
    const calls = uses.flatMap((use) => getCallAsCallee(use) ?? []);
    if (hook) this.#add("sent", hook, state);
    else if (calls.length === 0) this.#add("escaped", fn, state);
    // A caller in another package reports its own call.
    const isOwnCall = (call: CallNode): boolean =>
      !!getReceiver(call) || this.#project.isSamePackage(getSourceFile(fn).path, getSourceFile(call).path);
    for (const call of calls.filter(isOwnCall)) this.followValue(call, { ...state, path: [...state.path, call] });
  }

  #followArgument(argument: Node, call: CallNode, state: FlowState): void {
    const [name, receiver] = [getCalleeName(call), getReceiver(call)];
    if (receiver && /^(?:push|unshift|splice)$/.test(name)) {
      return argument.type === "SpreadElement" ? this.followVariable(receiver, state) : undefined;
    }
    if (isObserverCall(call)) return;
    if (matchesHeuristic("model-call", name)) return this.#add("sent", call, state);
    if (matchesHeuristic("store-call", name) && isResultUnused(call)) return this.#add("stored", call, state);
    const callee = resolveFunction(call.callee, this.#project);
    const parameter = callee?.params[getArgumentIndex(call, argument)];
    if (parameter && state.stack.length < MAX_FUNCTION_DEPTH / 2) {
      this.#followPattern(parameter, { ...state, stack: [...state.stack, call], path: [...state.path, call] });
    }
    // A converter's result is the history too, however it is computed.
    if (matchesHeuristic("history", name) || /^(?:concat|all|from|structuredClone|cloneDeep)$/.test(name)) {
      this.followValue(call, { ...state, field: undefined });
    } else if (!callee) this.#add("escaped", call, state);
  }
}

function isResultUnused(call: Node): boolean {
  const { parent } = call;
  return parent?.type === "AwaitExpression" ? isResultUnused(parent) : parent?.type === "ExpressionStatement";
}

/** The uses of a list, followed forward through variables, copies, converters, calls and returns. With `field`, `lists` are objects that hold it. */
export function findHistoryUses(lists: readonly Node[], project: Project, field?: string): HistoryUse[] {
  const flow = new HistoryFlow(project);
  for (const list of lists) flow.followValue(list, { field, stack: [], path: [] });
  return flow.uses;
}
