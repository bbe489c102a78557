import {
  FileModel,
  getEnclosingFunction,
  getMemberPath,
  getPropertyName,
  getSourceFile,
  HANDLER_KEYS,
  isAuditedSdk,
  isCall,
  SDKS,
  unwrapExpression,
} from "@prompt-cache/analysis";
import type { Binding, ClassNode, Node, Project, Request } from "@prompt-cache/analysis";
import { isTextFunction } from "../values/kinds.ts";
import { findMemberAccesses } from "../values/members.ts";
import { CALL } from "./access-path.ts";
import type { AccessPath } from "./access-path.ts";
import { followArgument, followMemberAccess } from "./calls.ts";
import { EscapeWorklist } from "./escape-worklist.ts";
import type { EscapeOptions, EscapeResult } from "./escape-worklist.ts";
import { isReadOnlyRequest } from "./sdk-calls.ts";

const MAX_STEPS = 5000;
/** Syntax that reads a value and passes it to nothing. */
const NON_ESCAPING_PARENTS = /(?<!Throw)Statement$|^(UnaryExpression|SwitchCase|TSTypeQuery|TSQualifiedName)$/;

/**
 * Follows a value forward, through variables, containers and calls, to every operation on it. The value is at
 * `accessPath` in each expression of `from`, or in the variable `from`.
 */
export function analyzeEscapes(
  project: Project,
  from: Node[] | Binding,
  accessPath: AccessPath,
  options: EscapeOptions = {},
): EscapeResult {
  const worklist = new EscapeWorklist(project, Array.isArray(from) ? from : [from.id], options);
  if (Array.isArray(from)) for (const node of from) worklist.enqueue(node, accessPath);
  else worklist.enqueueReferences(from, accessPath);
  return drainWorklist(worklist);
}

function drainWorklist(worklist: EscapeWorklist, { followsRequests = true } = {}): EscapeResult {
  const { project } = worklist;
  for (const [stepCount, [node, accessPath]] of worklist.queue.entries()) {
    if (stepCount > MAX_STEPS) {
      worklist.recordEscape(node);
      break;
    }
    const request = FileModel.of(project, getSourceFile(node)).requests.find(
      ({ body, node: call, sdk }) => body === node && (sdk === "mcp" || isCall(call)) && (!sdk || isAuditedSdk(sdk)),
    );
    if (!request) followParent(worklist, node, accessPath);
    else if (followsRequests) followRequest(worklist, request, accessPath);
  }
  return worklist.result;
}

function followRequest(worklist: EscapeWorklist, request: Request, accessPath: AccessPath): void {
  const { project, result, starts } = worklist;
  const { node, body, sdk } = request;
  (sdk && SDKS[sdk].rewrites ? result.rewrites : result.observers).push(body);
  if (isReadOnlyRequest(project, request, starts)) return;
  result.unprovenRequests.push(node);
  if (node.type !== "NewExpression") return;

  // An agent exposes its tools, so a mutation through it is a mutation of the list.
  const agentWorklist = new EscapeWorklist(project, [node], {});
  agentWorklist.enqueue(node, sdk === "bedrock" ? accessPath.prepend("input") : accessPath);
  if (drainWorklist(agentWorklist, { followsRequests: false }).escapes.length > 0) {
    // An agent that has escaped, as into a Map, may be read back under any name.
    for (const tools of findMemberAccesses("tools", getSourceFile(node))) {
      agentWorklist.enqueue(tools, accessPath.readMember("tools"));
    }
    drainWorklist(agentWorklist, { followsRequests: false });
  }
  result.writes.push(...agentWorklist.result.writes);
  result.containerMutations.push(...agentWorklist.result.containerMutations);
  result.escapes.push(...agentWorklist.result.exports);
}

/** The transfer function for the parent of `node`, which holds the value at `accessPath`. */
function followParent(worklist: EscapeWorklist, node: Node, accessPath: AccessPath): void {
  const { project } = worklist;
  const parent = node.parent as Node;
  switch (parent.type) {
    case "ConditionalExpression":
      return parent.test === node ? undefined : worklist.enqueue(parent, accessPath);
    case "TSAsExpression":
    case "TSSatisfiesExpression":
    case "TSNonNullExpression":
    case "TSTypeAssertion":
    case "ChainExpression":
    case "AwaitExpression":
    case "LogicalExpression":
      return worklist.enqueue(parent, accessPath);
    case "ArrayExpression":
      return worklist.enqueue(parent, accessPath.prepend());
    case "Property":
      if (parent.value !== node) return;
      if (accessPath.outerKey === CALL && HANDLER_KEYS.includes(getPropertyName(parent) ?? "")) {
        worklist.result.handlerResults.push(parent);
      }
      return worklist.enqueueLiteral(parent.parent as Node, accessPath.prepend(getPropertyName(parent)));
    case "SpreadElement":
      return isCall(parent.parent)
        ? worklist.enqueue(parent, accessPath.readMember())
        : worklist.enqueueLiteral(parent.parent as Node, accessPath.shallowCopy());
    case "VariableDeclarator":
      return worklist.bindPattern(parent.id, accessPath);
    case "AssignmentPattern":
      return worklist.bindPattern(parent.left, accessPath);
    case "AssignmentExpression":
      worklist.enqueue(parent, accessPath);
      return worklist.bindPattern(unwrapExpression(parent.left), accessPath);
    case "ForOfStatement":
      return worklist.bindPattern(
        parent.left.type === "VariableDeclaration" ? parent.left.declarations[0]?.id : parent.left,
        accessPath.readMember(),
      );
    case "ReturnStatement":
    case "ArrowFunctionExpression":
      return worklist.returnFrom(getEnclosingFunction(node), accessPath);
    case "MethodDefinition":
    case "PropertyDefinition":
      return worklist.enqueueMember(parent.parent?.parent as ClassNode, parent, getPropertyName(parent), accessPath);
    case "ClassDeclaration":
    case "ClassExpression":
      return accessPath.isInstance ? worklist.enqueueClass(parent, accessPath) : worklist.recordEscape(node);
    case "MemberExpression":
      return parent.object === node ? followMemberAccess(worklist, parent, accessPath) : undefined;
    case "CallExpression":
    case "NewExpression":
      if (parent.callee !== node) return followArgument(worklist, parent, node, accessPath);
      if (accessPath.isInstance && parent.type === "NewExpression") return worklist.enqueue(parent, accessPath);
      return accessPath.outerKey === CALL ? worklist.enqueue(parent, accessPath.readMember(CALL)) : undefined;
    case "BinaryExpression": {
      // An identity comparison distinguishes a shared object from a fresh one.
      const other = parent.left === node ? parent.right : parent.left;
      const isIdentity = accessPath.isValue && accessPath.isObject && /^[!=]==?$/.test(parent.operator);
      if (isIdentity && !/^(Literal|TemplateLiteral)$/.test(other.type) && getMemberPath(other)[0] !== "undefined") {
        worklist.recordEscape(parent);
      }
      return;
    }
    case "TemplateLiteral": {
      // A tag function receives the values, not their text.
      const tag = parent.parent?.type === "TaggedTemplateExpression" ? parent.parent.tag : undefined;
      if (tag && !isTextFunction(project, tag)) worklist.recordEscape(parent);
      return;
    }
    default:
      if (!NON_ESCAPING_PARENTS.test(parent.type)) worklist.recordEscape(node);
  }
}
