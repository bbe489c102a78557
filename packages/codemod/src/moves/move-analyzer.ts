import {
  contains,
  findAncestor,
  getCallAsArgument,
  getCalleeName,
  getInitializer,
  getSourceText,
  isClass,
  isFunction,
  isLoop,
  resolveBinding,
  skipParentWrappers,
  someNode,
  unwrapExpression,
} from "@prompt-cache/analysis";
import type { Binding, FileModel, Node } from "@prompt-cache/analysis";
import { getLiteralParts, getPartValue, isLiteral } from "../ast/literals.ts";
import { isOrderListReference } from "../ast/nodes.ts";
import { findCaptures } from "../safety/captures.ts";
import { findInsertionIndex } from "../safety/load-order.ts";
import { PurityChecker } from "../safety/purity.ts";
import { getSharingSkipReason } from "../safety/sharing.ts";
import type { SkippedMove } from "../safety/skip-reason.ts";
import { getThrowSkipReason } from "../safety/throwing.ts";
import { resolveTool } from "../values/tools.ts";

/** Functions that send a callback's source text to a browser or worker, where the module's constants do not exist. */
const CALLBACK_SERIALIZERS = /^(evaluate\w*|\$\$?eval|addInitScript|executeScript|waitForFunction)$/;

/** An expression that can become a module constant with no change in behaviour. */
export interface Move {
  node: Node;
  /** The local constant that it initializes, whose whole declaration moves. */
  variable?: Binding;
  /** The local constants that must move with it. */
  dependencies: Move[];
  /** The index of the top-level statement that the constant goes before. */
  statementIndex: number;
  /** Whether code that was not analyzed receives the object, so that no other expression may share its constant. */
  isExposed?: boolean;
}

export function isSkipped(result: Move | SkippedMove): result is SkippedMove {
  return "reason" in result;
}

/** The local constant that `node` initializes, if it is declared in a statement of its own. */
function getSoleVariable(node: Node): Binding | undefined {
  const declarator = node.parent;
  if (declarator?.type !== "VariableDeclarator" || declarator.id.type !== "Identifier") return undefined;
  const statement = declarator.parent;
  if (statement?.type !== "VariableDeclaration" || statement.kind !== "const") return undefined;
  // Without semicolons, a statement ends at the one that guards the next line.
  const isAlone = statement.declarations.length === 1 && getSourceText(statement).split("\n").at(-1)?.trim() !== ";";
  return isAlone && statement.parent?.type === "BlockStatement" ? resolveBinding(declarator.id) : undefined;
}

function runsOnce(node: Node): boolean {
  return !findAncestor(node, (ancestor) => isFunction(ancestor) || isClass(ancestor) || isLoop(ancestor));
}

/** Decides which expressions of one file can move to the top of their module. */
export class MoveAnalyzer {
  readonly #model: FileModel;
  readonly #results = new Map<Node, Move | SkippedMove>();

  constructor(model: FileModel) {
    this.#model = model;
  }

  analyze(expression: Node): Move | SkippedMove {
    const node = skipParentWrappers(expression);
    let result = this.#results.get(node);
    if (result) return result;
    this.#results.set(node, { reason: "refers to itself" });
    this.#results.set(node, (result = this.#computeMove(node)));
    return result;
  }

  #computeMove(node: Node): Move | SkippedMove {
    const { project } = this.#model;
    const variable = getSoleVariable(node);
    const captures = findCaptures(variable?.declaration ?? node);
    if (captures.reason) return { reason: captures.reason };
    const dependencies: Move[] = [];
    for (const local of captures.variables) {
      const localMove = this.#analyzeLocal(local);
      if (!localMove) return { reason: `uses the local \`${local.name}\`` };
      dependencies.push(localMove);
    }
    const serializedFunction = findAncestor(node, (ancestor) => {
      const call = isFunction(ancestor) ? getCallAsArgument(ancestor) : undefined;
      return call !== undefined && CALLBACK_SERIALIZERS.test(getCalleeName(call));
    });
    if (serializedFunction) return { reason: "is in a function that runs outside this module" };

    const purity = new PurityChecker(project, node);
    const reason = purity.getSkipReason();
    if (reason) return { reason };
    if (purity.escapeReason) return { reason: purity.escapeReason, isConstant: true };
    const minimumIndex = Math.max(0, ...dependencies.map(({ statementIndex }) => statementIndex));
    const statementIndex = findInsertionIndex(project, node, {
      reads: purity.reads,
      modules: purity.modules,
      minimumIndex,
    });
    if (typeof statementIndex === "string") return { reason: statementIndex, isConstant: true };
    const throwing = getThrowSkipReason(project, node);
    if (throwing) return { reason: throwing, isConstant: true };
    const sharing = getSharingSkipReason(this.#model, node);
    // An expression that is evaluated only once allocates one object either way, whatever code receives it.
    const isExposed = sharing?.isConstant && !variable && runsOnce(node);
    return sharing && !isExposed ? sharing : { node, variable, dependencies, statementIndex, isExposed };
  }

  /** A local constant moves along if it is plain data or one tool. Helper functions and lists of tools stay. */
  #analyzeLocal(local: Binding): Move | undefined {
    const init = getInitializer(local);
    if (!init || getSoleVariable(init) !== local) return undefined;
    const value = unwrapExpression(init);
    const { project, definitions } = this.#model;
    if (isFunction(value) || definitions.some(({ node }) => node !== value && contains(value, node))) return undefined;
    const listsTools = (node: Node): boolean =>
      isOrderListReference(node) ||
      (isLiteral(node) && getLiteralParts(node).some((part) => resolveTool(project, getPartValue(part)).definition));
    const isOneTool = definitions.some(({ node }) => node === value);
    if (!isOneTool && someNode(value, listsTools, (node) => !isFunction(node))) return undefined;
    const result = this.analyze(init);
    return isSkipped(result) ? undefined : result;
  }
}
