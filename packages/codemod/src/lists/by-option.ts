import { findProperty, getPropertyName, getSourceFile, SDKS, unwrapExpression } from "@prompt-cache/analysis";
import type { Node, Project, PropertyNode, Request } from "@prompt-cache/analysis";
import type { EscapeResult } from "../safety/escape-worklist.ts";
import { mayBeWrittenTo } from "../safety/writes.ts";
import { resolveConstantExpression } from "../values/resolve.ts";
import { getAllNames, sortAsObjectKeys } from "./entries.ts";
import type { ToolList } from "./find-lists.ts";
import type { OrderingForm } from "./forms.ts";

/** Whether a request's options may contain other tools or a `toolOrder`, through a spread or a computed key. */
function mayOverrideTools(project: Project, node: Node, isRequestBody = false): boolean {
  const value = resolveConstantExpression(project, node);
  if (value.type === "ConditionalExpression") {
    return mayOverrideTools(project, value.consequent) || mayOverrideTools(project, value.alternate);
  }
  if (value.type === "LogicalExpression" && value.operator === "&&") return mayOverrideTools(project, value.right);
  if (value.type !== "ObjectExpression") return value.type !== "Literal";
  if (mayBeWrittenTo(project, node)) return true;
  return value.properties.some((property) =>
    property.type === "SpreadElement"
      ? mayOverrideTools(project, property.argument)
      : (isRequestBody ? /^(prepareCall|)$/ : /^(tools|toolOrder|prepareCall|)$/).test(getPropertyName(property) ?? ""),
  );
}

/** The `tools` property of a request, if its SDK version accepts a `toolOrder` beside it. */
function findToolsProperty(project: Project, { sdk, options, body }: Request): PropertyNode | undefined {
  const since = sdk && SDKS[sdk].toolOrderSince;
  if (!since || options !== unwrapExpression(body) || mayOverrideTools(project, body, true)) return undefined;
  return (project.getMajorVersion(since[0], getSourceFile(body).path) ?? 0) >= since[1]
    ? findProperty(options, "tools")
    : undefined;
}

/** Orders a record by `toolOrder`, if every request that it reaches takes one. */
export function planOrderOption(
  project: Project,
  list: ToolList,
  escapeResult: EscapeResult,
): OrderingForm | undefined {
  const names = getAllNames(list.entries);
  // `toolOrder` sorts the tools that it does not list, so it must be certain that there are none.
  const isClosed = list.isDirect && escapeResult.containerMutations.length + escapeResult.escapes.length === 0;
  const properties = list.requests.flatMap((request) => findToolsProperty(project, request) ?? []);
  if (!names || !isClosed || properties.length === 0 || properties.length < list.requests.length) return undefined;
  return { form: "option", node: list.literal, names: sortAsObjectKeys(names), properties };
}
