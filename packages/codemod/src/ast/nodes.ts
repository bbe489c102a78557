import {
  getCalleeName,
  getDeclaredIdentifiers,
  isFunction,
  isOrderListName,
  isReference,
  memoize,
  resolveBinding,
} from "@prompt-cache/analysis";
import type { Node, SourceFile } from "@prompt-cache/analysis";

export function getTopLevelStatement(node: Node): Node {
  let statement = node;
  while (statement.parent?.parent) statement = statement.parent;
  return statement;
}

export function getDeclaration(statement: Node): Node {
  return ("declaration" in statement && statement.declaration) || statement;
}

/** The identifiers that a statement declares. */
export function getStatementDeclarations(statement: Node): Node[] {
  return getDeclaredIdentifiers(getDeclaration(statement));
}

/** The name of the function to which `node` is an argument. */
export function getReceivingCalleeName(node: Node): string {
  const { parent } = node;
  return parent?.type === "CallExpression" && parent.callee !== node ? getCalleeName(parent) : "";
}

export function isOrderListReference(node: Node): boolean {
  return node.type === "Identifier" && isOrderListName(node.name);
}

/** Whether a variable or member is written to here, directly or by destructuring. */
export function isAssigned(reference: Node): boolean {
  let target = reference;
  while (/^(Property|ObjectPattern|ArrayPattern|RestElement|TS\w+Expression)$/.test(target.parent?.type ?? "")) {
    if (target.parent?.type === "Property" && target.parent.parent?.type !== "ObjectPattern") return false;
    target = target.parent as Node;
  }
  const parent = target.parent;
  return (
    parent?.type === "UpdateExpression" ||
    (!!parent && "left" in parent && parent.left === target && isAssignmentNode(parent))
  );
}

function isAssignmentNode({ type }: Node): boolean {
  return type.startsWith("Assignment") || type === "ForOfStatement" || type === "ForInStatement";
}

/** Whether the code in `node` runs only when something calls or instantiates it. */
export function isDeferredCode(node: Node): boolean {
  return isFunction(node) || (node.type === "PropertyDefinition" && !node.static && node.decorators.length === 0);
}

/** Whether `file` may be loaded by a classic `<script>`, which shares its top-level names with every other script. */
export const isClassicScript = memoize((file: SourceFile): boolean => {
  const hasModuleSyntax = file.program.body.some(({ type }) =>
    /^(Import|Export|TSImportEquals|TSExportAssignment)/.test(type),
  );
  if (hasModuleSyntax || /\.[cm][jt]s$/.test(file.path) || file.text.startsWith("#!")) return false;
  const commonJsReferences = file
    .getIdentifiersIn(["require", "module", "exports"])
    .filter((id) => isReference(id) && !resolveBinding(id));
  // A UMD file tests `typeof module`, and is a classic script where that is undefined.
  return commonJsReferences.length === 0 || commonJsReferences.some(({ parent }) => parent?.type === "UnaryExpression");
});
