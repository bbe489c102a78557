import { resolveObjectLiteral } from "../../ast/initializers.ts";
import { getPropertyName, skipParentWrappers } from "../../ast/nodes.ts";
import type { Node } from "../../ast/nodes.ts";
import { inferEndpoint } from "../../sinks/endpoints.ts";
import { ADAPTER_MARKER_KEYS } from "../../models/markers.ts";
import type { MarkerSite } from "../../models/markers.ts";
import type { Request } from "../../models/requests.ts";
import type { Project } from "../../project/project.ts";
import type { Violation } from "../violation.ts";
import type { Placement } from "./placements.ts";

function createViolation(site: MarkerSite, causeNode: Node, expectedKey: string, request?: Request): Violation {
  const trace = [
    { node: site.node, message: "the marker is set here" },
    ...(request ? [{ node: request.node, message: "and this request does not read it" }] : []),
  ];
  return {
    kind: "marker",
    fault: "dialect",
    causeNode,
    sinkNode: causeNode,
    group: site.node,
    subject: site.node,
    expectedKey,
    request,
    trace,
    impact: "turn",
  };
}

/** A marker under a provider name whose adapter reads another key, as in `bedrock: { cacheControl }`. */
export function checkMarkerKey(site: MarkerSite): Violation[] {
  const object = site.node.parent;
  if (object?.type !== "ObjectExpression") return [];
  const namespace = getPropertyName(skipParentWrappers(object).parent) ?? "";
  const keys = ADAPTER_MARKER_KEYS.get(namespace);
  const isRead = !keys || object.properties.some((property) => keys.includes(getPropertyName(property) ?? ""));
  // Other settings are also grouped by provider, but theirs hold no marker object.
  const isMarkerObject = resolveObjectLiteral(site.value) !== undefined;
  return isRead || !isMarkerObject ? [] : [createViolation(site, site.node, `${namespace}.${keys[0]}`)];
}

/** The key that the request's SDK reads markers from, and a test of whether it reads a placement. */
function getDialect(request: Request, project: Project): [string, (placement: Placement) => boolean] | undefined {
  const { sdk, api } = inferEndpoint(request, project);
  if (sdk === "anthropic" || sdk === "bedrock") {
    const key = sdk === "anthropic" ? "cache_control" : "cachePoint";
    return [key, ({ site, namespace }) => site.key === key && namespace === undefined];
  }
  if (sdk !== "ai") return undefined;
  if (api === "bedrock-converse") {
    return [
      "providerOptions.bedrock.cachePoint",
      ({ site, namespace }) => site.key === "cachePoint" && namespace !== undefined,
    ];
  }
  if (api === "anthropic-messages") {
    return [
      "providerOptions.anthropic.cacheControl",
      ({ site, namespace }) => site.key !== "cachePoint" && namespace !== undefined,
    ];
  }
  return undefined;
}

/** A request whose markers are all written for another SDK or provider. */
export function checkDialect(request: Request, placements: Placement[], project: Project): Violation[] {
  const [first] = placements;
  const [expectedKey, isRead] = (first && getDialect(request, project)) ?? [];
  return first && expectedKey && isRead && !placements.some(isRead)
    ? [createViolation(first.site, first.location, expectedKey, request)]
    : [];
}
