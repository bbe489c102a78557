import { isDeferredFunction } from "../ast/callbacks.ts";
import {
  contains,
  findAncestor,
  findProperty,
  getCallAsArgument,
  getCallAsReceiver,
  getCalleeName,
  getReceiver,
  getRootObject,
  isCall,
  skipParentWrappers,
} from "../ast/nodes.ts";
import type { CallNode, Node, ObjectNode } from "../ast/nodes.ts";
import { findReferences, resolveBinding } from "../ast/scope.ts";
import { getSourceFile } from "../ast/source-file.ts";
import { findCallsByName } from "../call-graph/callers.ts";
import { findConcurrentSpawnSite } from "../call-graph/completion-order.ts";
import { bindParameters } from "../dependence/callers.ts";
import { addSite, toValue } from "../dependence/dependence.ts";
import { createQuery } from "../dependence/query.ts";
import { isAtLeast } from "../dependence/variability.ts";
import { isHandler } from "../models/definitions.ts";
import type { Project } from "../project/project.ts";
import { readValueOrResult } from "../sinks/sink.ts";
import { getToolLabel } from "../sinks/tool-fields.ts";
import type { ToolSink } from "../sinks/tool-fields.ts";
import { classifyBySite, isWithinReach } from "./confidence.ts";
import { createViolationBase } from "./reporting.ts";
import type { Violation } from "./violation.ts";

/** A server lists its tools in the order in which they were registered. */
function checkCompletionOrder(call: CallNode, project: Project): Violation[] {
  const receiver = getReceiver(call);
  const server = receiver && resolveBinding(getRootObject(receiver));
  const scope = server?.kind === "parameter" ? getSourceFile(call).program : server?.scope;
  const group = scope && findConcurrentSpawnSite(call, scope, project);
  if (!group) return [];
  return [
    {
      kind: "unordered",
      disorder: "completion",
      causeNode: call,
      sinkNode: call,
      group,
      impact: "process",
      repair: undefined,
    },
  ];
}

/** Whether `node` runs when a model calls a tool, or when a user runs a host's command. */
function isInHandler(node: Node): boolean {
  return findAncestor(node, isHandler) !== undefined;
}

/** A handler that registers a tool on its own server. */
function checkGrowth(call: CallNode): Violation[] {
  const receiver = getReceiver(call);
  const server = receiver && resolveBinding(getRootObject(receiver));
  if (!receiver || (server && isInHandler(server.id))) return [];
  const fn = findAncestor(call, isDeferredFunction);
  if (!isInHandler(call) && !(fn && server && !contains(fn, server.id) && findCallsByName(fn).some(isInHandler))) {
    return [];
  }
  return [{ kind: "changing-set", change: "grows", causeNode: call.callee, sinkNode: call }];
}

/** A handler that switches a registered tool on or off makes every client list the tools again. */
function checkSwitches(call: CallNode): Violation[] {
  const { parent } = skipParentWrappers(call);
  const handle = parent?.type === "VariableDeclarator" ? resolveBinding(parent.id) : undefined;
  return (handle ? findReferences(handle) : []).flatMap((reference): Violation[] => {
    const causeNode = getCallAsReceiver(reference);
    const isSwitch =
      causeNode && /^(?:enable|disable|remove)$/.test(getCalleeName(causeNode)) && isInHandler(causeNode);
    return isSwitch ? [{ kind: "changing-set", change: "replaced", causeNode, sinkNode: causeNode }] : [];
  });
}

/** `isEnabled` removes a tool from each request for which it is false. */
function checkEnabled(options: ObjectNode, tool: ToolSink, project: Project): Violation[] {
  const property = findProperty(options, "isEnabled");
  const isOfAgentsSdk = tool.definition ? tool.definition.sdk === "openai-agents" : true;
  if (!property || !isOfAgentsSdk) return [];
  const dependences = toValue(readValueOrResult(property.value, createQuery(project, "value")));
  const sited = addSite(dependences, { kind: "condition", node: property });
  return classifyBySite(bindParameters(sited, project, isWithinReach), project).flatMap(
    ({ dependence, variability }): Violation[] => {
      if (!isAtLeast(variability, "conversation")) return [];
      const within = { tool: getToolLabel(tool, project), part: "name" } as const;
      return [
        {
          ...createViolationBase(dependence, property, property, "the tool list", variability),
          kind: "changing-set",
          change: "enabled",
          within,
        },
      ];
    },
  );
}

/** What can add, remove or move one tool at the code that defines it. */
export function checkPresence(tool: ToolSink, project: Project): Violation[] {
  const { node, definition } = tool;
  const options = definition
    ? definition.fields
    : node.type === "ObjectExpression" && getCallAsArgument(node)
      ? node
      : undefined;
  const enabled = options ? checkEnabled(options, tool, project) : [];
  if (definition?.form !== "registration" || !isCall(node)) return enabled;
  return [...enabled, ...checkCompletionOrder(node, project), ...checkGrowth(node), ...checkSwitches(node)];
}
