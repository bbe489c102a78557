import { getImportPath } from "../ast/imports.ts";
import { resolveInitializer } from "../ast/initializers.ts";
import { findProperty, getMemberName, unwrapExpression } from "../ast/nodes.ts";
import type { Node } from "../ast/nodes.ts";
import { findBinding } from "../ast/scope.ts";
import { getAssignedValues } from "../ast/slices.ts";
import type { Project } from "../project/project.ts";
import { findExport, resolveProjectImport } from "./exports.ts";

const MAX_RESOLUTION_DEPTH = 8;

/** The declaration or expression that a project file exports as `name`. */
function resolveExport(specifier: string, name: string, importer: Node, project: Project, depth = 0): Node | undefined {
  const file = depth < MAX_RESOLUTION_DEPTH ? resolveProjectImport(project, specifier, importer) : undefined;
  const found = file && findExport(project, file, name);
  if (!found || "expression" in found) return found?.expression;
  if ("local" in found) {
    const binding = findBinding(found.local, found.node);
    const { declaration } = binding ?? {};
    if (declaration?.type === "VariableDeclarator") {
      return declaration.id === binding?.id ? (declaration.init ?? undefined) : undefined;
    }
    return binding?.kind === "import" ? binding.id : declaration;
  }
  return resolveExport(found.from.specifier, found.from.path[0] ?? "", found.node, project, depth + 1);
}

function resolveStep(node: Node, project: Project, depth: number): Node | undefined {
  if (node.type === "AwaitExpression") return node.argument;
  const imported = getImportPath(node);
  if (imported?.path.length === 1) return resolveExport(imported.specifier, imported.path[0] ?? "", node, project);
  if (node.type !== "MemberExpression") return undefined;
  if (unwrapExpression(node.object).type === "ThisExpression") {
    const values = getAssignedValues(node);
    return values.length === 1 ? values[0] : undefined;
  }
  const object = resolveConstant(node.object, project, depth + 1);
  return object.type === "ObjectExpression" ? findProperty(object, getMemberName(node) ?? "")?.value : undefined;
}

/** The expression that initializes `node`, through variables, project imports, object literals and fields of `this`. */
export function resolveConstant(node: Node, project: Project, depth = 0): Node {
  const value = resolveInitializer(node);
  const next = depth < MAX_RESOLUTION_DEPTH ? resolveStep(value, project, depth) : undefined;
  return next ? resolveConstant(next, project, depth + 1) : value;
}
