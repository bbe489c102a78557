import { isDeferredFunction } from "../../ast/callbacks.ts";
import { resolveInitializer } from "../../ast/initializers.ts";
import { findAncestor, getPropertyName, skipParentWrappers } from "../../ast/nodes.ts";
import type { Node } from "../../ast/nodes.ts";
import { getBoundIdentifiers } from "../../ast/scope.ts";
import type { SourceFile } from "../../ast/source-file.ts";
import { inferEndpoint } from "../../sinks/endpoints.ts";
import { findMarkerSites, getSection } from "../../models/markers.ts";
import type { MarkerSite } from "../../models/markers.ts";
import { findRequests } from "../../models/requests.ts";
import type { Request } from "../../models/requests.ts";
import type { Project } from "../../project/project.ts";
import type { Violation } from "../violation.ts";
import { checkAllDeferred, checkDeferredMarker } from "./deferred-tools.ts";
import { checkDialect, checkMarkerKey } from "./dialects.ts";
import { checkMarkerCount, checkToolFactory, checkTtlOrder } from "./marker-counts.ts";
import { collectPlacements } from "./placements.ts";
import type { Placement } from "./placements.ts";
import { checkRepeatedMarker } from "./repeated-markers.ts";
import { checkStringContent } from "./string-content.ts";

/** The bodies that are marked away from any request: parameters of the marking functions, and objects with several sections. */
function findDetachedBodies(file: SourceFile, sites: MarkerSite[]): Node[] {
  if (sites.length === 0) return [];
  const parameters = sites.flatMap(({ node }) =>
    ((findAncestor(node, isDeferredFunction)?.params ?? []) as Node[]).flatMap(getBoundIdentifiers),
  );
  const objects = file.objects
    .filter(({ properties }) => properties.filter((property) => getSection(getPropertyName(property))).length > 1)
    .map((object) => {
      const { parent } = skipParentWrappers(object);
      return parent?.type === "VariableDeclarator" ? parent.id : object;
    });
  return [...new Set([...parameters, ...objects])];
}

/** Whether the model may be Claude, whose limits these are. */
function mayHaveMarkerLimits(request: Request, project: Project): boolean {
  const { api = "", modelId } = inferEndpoint(request, project);
  return !api.startsWith("openai") && !/gemini|gpt/i.test(modelId ?? "");
}

/** The cache markers in `file` that a provider rejects or ignores. */
export function checkBreakpoints(file: SourceFile, project: Project): Violation[] {
  const sites = findMarkerSites(file);
  const requests = findRequests(file).filter(({ path, sdk }) => path.length > 0 && sdk !== "mcp");
  const atSites = sites.flatMap((site) => [
    ...checkMarkerKey(site),
    ...checkDeferredMarker(site, project),
    ...checkRepeatedMarker(site, project),
    ...checkStringContent(site),
  ]);
  const reported = new Set(atSites.map(({ causeNode }) => causeNode));
  const collect = (body: Node): Placement[] =>
    collectPlacements(body, project).filter(({ site }) => !reported.has(site.node));
  const checkLimits = (placements: Placement[]): Violation[] => [
    ...checkMarkerCount(placements),
    ...checkTtlOrder(placements, project),
  ];

  const atRequests = requests.flatMap((request) => {
    const placements = collect(request.body);
    const hasLimits = placements.length > 1 && mayHaveMarkerLimits(request, project);
    const factories = hasLimits ? checkToolFactory(placements, request.tools ?? request.body) : [];
    return [
      ...(hasLimits && factories.length === 0 ? checkLimits(placements) : factories),
      ...checkDialect(request, placements, project),
      ...checkAllDeferred(request, project),
    ];
  });
  const isRequestBody = (node: Node): boolean =>
    requests.some(({ options }) => options === resolveInitializer(node) || options?.parent === node.parent);
  const detached = findDetachedBodies(file, sites).filter((body) => !isRequestBody(body));
  return [...atSites, ...atRequests, ...detached.flatMap((body) => checkLimits(collect(body)))];
}
