import path from "node:path";
import {
  findAncestor,
  getDeclaredName,
  getMemberPath,
  getPropertyName,
  getSourceFile,
  getSourceText,
  getStringValue,
  isCall,
  isClass,
  isFunction,
  isModuleLevel,
  isOrderListName,
  resolveBinding,
  resolveInitializer,
  skipParentWrappers,
  someNode,
  unwrapExpression,
} from "@prompt-cache/analysis";
import type { Definition, FileModel, Node, Project, Request } from "@prompt-cache/analysis";
import { getContainerName } from "../ast/containers.ts";
import { CONTAINERS, isLiteral } from "../ast/literals.ts";
import { findCaptures } from "../safety/captures.ts";
import { resolveString } from "../values/tools.ts";
import { isSkipped } from "./move-analyzer.ts";
import type { Move, MoveAnalyzer } from "./move-analyzer.ts";

export interface PartMove extends Move {
  part: "description" | "schema";
}

/** A definition that is not yet a module constant, and how much of it can become one. */
export interface InlineTool {
  definition: Definition;
  name?: string;
  /** The request that it is written in, or whose list it is written in. */
  request?: Request;
  whole?: Move;
  /** What moves if the whole does not. */
  parts: PartMove[];
  /** Why its description or schema stays, when the whole does not move. */
  skipReason?: string;
}

/** Whether a node is, or is listed in, the value of a module-level variable or export. */
function isModuleConstant(node: Node): boolean {
  let outer = skipParentWrappers(node);
  for (let parent = outer.parent; parent; parent = outer.parent) {
    const [first] = isCall(parent) ? parent.arguments : [];
    const forwardsValue =
      isCall(parent) &&
      (isOrderListName(first ? (getMemberPath(first).at(-1) ?? "") : "") ||
        getMemberPath(parent.callee)[0] === "Object");
    if (!CONTAINERS.test(parent.type) && !forwardsValue) break;
    outer = skipParentWrappers(parent);
  }
  const container = outer.parent;
  if (container?.type === "AssignmentExpression") return container.parent?.parent?.type === "Program";
  if (container?.type === "PropertyDefinition") return container.static;
  if (container?.type !== "VariableDeclarator") return container?.type === "ExportDefaultDeclaration";
  return /^(Program|ExportNamedDeclaration)$/.test(container.parent?.parent?.type ?? "");
}

/** Whether an expression contains a string, object or array literal, rather than only references and calls. */
function containsLiteral(node: Node): boolean {
  return someNode(node, (part) => isLiteral(part) || part.type === "TemplateLiteral" || Boolean(getStringValue(part)));
}

function isLocalName(node: Node): boolean {
  const binding = resolveBinding(unwrapExpression(node));
  return binding !== undefined && !isModuleLevel(binding);
}

/** Whether a definition only copies another object's fields, as in `tools.map((t) => ({ name: t.name, … }))`. */
function isAdapter({ description }: Definition, name: string | undefined): boolean {
  const text = description && resolveInitializer(description);
  return (
    name === undefined &&
    !(text && /^(Literal|TemplateLiteral|(Binary|Conditional)Expression)$/.test(text.type) && containsLiteral(text))
  );
}

function planPartMoves(analyzer: MoveAnalyzer, definition: Definition): Pick<InlineTool, "parts" | "skipReason"> {
  const parts: PartMove[] = [];
  let skipReason: string | undefined;
  for (const part of ["description", "schema"] as const) {
    const node = definition[part];
    if (!node || (node.parent?.type === "Property" && (node.parent.method || node.parent.kind !== "init"))) continue;
    const captures = findCaptures(node);
    const isExtracted = !containsLiteral(node) && captures.variables.size === 0 && !captures.reason;
    if (isExtracted) continue;
    const result = analyzer.analyze(node);
    if (!isSkipped(result)) {
      // For `description: text` it is the local constant that moves.
      parts.push(...(isLocalName(node) ? result.dependencies : [result]).map((move) => ({ ...move, part })));
      continue;
    }
    const reason = `its ${part} ${result.reason}`;
    // If one part varies between calls, a constant for the other part does not stabilize the prefix.
    if (!result.isConstant) return { parts: [], skipReason: reason };
    skipReason ??= reason;
  }
  return { parts, skipReason };
}

/** A call that only constructs the tool can move. One that registers it cannot. */
function canMoveWhole({ form, node }: Definition): boolean {
  return form !== "registration" && skipParentWrappers(node).parent?.type !== "ExpressionStatement";
}

/** A definition that needs no edit. */
export interface UnchangedTool {
  definition: Definition;
  unchangedReason: string;
}

/** The tool's name, or the key that it has in a record. */
function resolveName(project: Project, { node, name }: Definition): string | undefined {
  const { parent } = skipParentWrappers(node);
  return name ? resolveString(project, name) : parent?.type === "Property" ? getPropertyName(parent) : undefined;
}

/** What a report calls a tool: its name if that is a constant, or else the name of the code that defines it. */
export function getToolLabel(project: Project, definition: Definition): string {
  const { node, name } = definition;
  const scope = isClass(node)
    ? node
    : findAncestor(node, (one) => isFunction(one) && getDeclaredName(one) !== undefined);
  return (
    resolveName(project, definition) ??
    (name && /^(Identifier|MemberExpression)$/.test(name.type) ? getSourceText(name) : undefined) ??
    getContainerName(node) ??
    (isFunction(scope) || isClass(scope) ? getDeclaredName(scope) : undefined) ??
    path.parse(getSourceFile(node).path).name
  );
}

export function planToolMove(
  model: FileModel,
  analyzer: MoveAnalyzer,
  definition: Definition,
  request?: Request,
): InlineTool | UnchangedTool {
  if (definition.form === "class") return { definition, unchangedReason: "it is a class" };
  if (isModuleConstant(definition.node)) return { definition, unchangedReason: "it is a module constant" };
  const name = resolveName(model.project, definition);
  const result = canMoveWhole(definition) ? analyzer.analyze(definition.node) : undefined;
  const whole = result && !isSkipped(result) ? result : undefined;
  const partMoves = planPartMoves(analyzer, definition);
  if (!whole && partMoves.parts.length === 0 && (!partMoves.skipReason || isAdapter(definition, name))) {
    return { definition, unchangedReason: "it has no inline description or schema" };
  }
  return { definition, name, request, whole, ...partMoves };
}
