import { getMemberPath, resolveBinding, skipParentWrappers } from "@prompt-cache/analysis";
import type { Node } from "@prompt-cache/analysis";
import type { EditBuffer } from "../text/edit-buffer.ts";
import { getEnclosingPrefixes, getNamePrefix, splitIdentifier, toConstantName } from "../text/names.ts";
import type { ConstantType, ConstantTypes } from "./constant-type.ts";
import type { Constant, Hoister } from "./hoist.ts";
import type { InlineTool } from "./inline-tools.ts";
import type { Move } from "./move-analyzer.ts";

/** An edit of one node, which must be made after those of the nodes inside it. */
export interface EditTask {
  node: Node;
  run(): void;
}

export interface MovedTool {
  tool: InlineTool;
  extent: "whole" | "parts";
  /** Filled in as the edit tasks run. */
  constants: string[];
  isTypeSafe: boolean;
}

/** The expressions of a tool that became constants. */
export function getToolMoves({ extent, tool }: MovedTool): Move[] {
  return extent === "whole" && tool.whole ? [tool.whole] : tool.parts;
}

const UNTYPED: ConstantType = { isTypeSafe: true };

/** The words in the name of the variable or field that holds a tool. In `tools.list_files` no word is dropped. */
function getContainerWords(node: Node): string[] {
  const container = skipParentWrappers(node).parent;
  if (container?.type === "VariableDeclarator") return getNamePrefix(resolveBinding(container.id)?.name ?? "");
  const field = container?.type === "AssignmentExpression" ? (getMemberPath(container.left).at(-1) ?? "") : "";
  return /^\p{L}/u.test(field) && getNamePrefix(field).length > 0 ? splitIdentifier(field) : [];
}

/** Candidate names for a constant, best first: from the tool's name, and then qualified by the enclosing scopes. */
function getNameCandidates({ definition, name }: InlineTool, suffix: string, buffer: EditBuffer): string[] {
  const prefixes = getEnclosingPrefixes(definition.node, buffer.file);
  const own =
    [splitIdentifier(name ?? ""), getContainerWords(definition.node), ...prefixes].find((words) => words.length > 0) ??
    [];
  const words = own.length > 1 && own.at(-1) === "TOOL" ? own.slice(0, -1) : own;
  const qualified = prefixes
    .filter((prefix) => !prefix.every((word) => words.includes(word)))
    .map((prefix) => [...prefix, ...words]);
  const longer =
    suffix === "TOOL" ? [`${toConstantName(words, suffix)}_DEFINITION`] : [toConstantName([...words, "TOOL"], suffix)];
  return [...[words, ...qualified].map((one) => toConstantName(one, suffix)), ...longer];
}

/** Converts the planned moves of a file's inline tools into edit tasks. */
export class MovePlanner {
  readonly tasks: EditTask[] = [];
  /** The constant that each moved expression became. */
  readonly moved = new Map<Node, Constant>();
  readonly #buffer: EditBuffer;
  readonly #hoister: Hoister;
  readonly #types: ConstantTypes;
  readonly #hoistedLocals = new Map<Node, string>();

  constructor(buffer: EditBuffer, hoister: Hoister, types: ConstantTypes) {
    this.#buffer = buffer;
    this.#hoister = hoister;
    this.#types = types;
  }

  add(tool: InlineTool, allowsWhole: boolean): MovedTool | undefined {
    const { definition, request, whole, parts } = tool;
    const isTyped = this.#buffer.style.types !== undefined;
    const wholeType =
      whole && allowsWhole && (isTyped ? this.#types.getDefinitionType(definition, whole, request) : UNTYPED);
    if (!wholeType && parts.length === 0) return undefined;
    const result: MovedTool = { tool, extent: wholeType ? "whole" : "parts", constants: [], isTypeSafe: true };
    if (wholeType) {
      this.#addMove(result, whole, "TOOL", wholeType);
      return result;
    }
    for (const move of parts) {
      const needsType = isTyped && move.part === "schema" && !move.variable;
      const type = needsType ? this.#types.getSchemaType(move.node, definition, request) : UNTYPED;
      this.#addMove(result, move, move.part.toUpperCase(), type);
    }
    return result;
  }

  #addMove(result: MovedTool, move: Move, suffix: string, type: ConstantType): void {
    const candidates = getNameCandidates(result.tool, suffix, this.#buffer);
    if (move.variable) return void result.constants.push(this.#hoistLocal(move, candidates));
    for (const dependency of move.dependencies) this.#hoistLocal(dependency);
    result.isTypeSafe &&= type.isTypeSafe;
    const run = (): void => {
      const constant = this.#hoister.hoistExpression(move, candidates, type);
      this.moved.set(move.node, constant);
      result.constants.push(constant.name);
    };
    this.tasks.push({ node: move.node, run });
  }

  /** Moves a local constant once, however many tools use it, and returns its new name. */
  #hoistLocal(move: Move, candidates: string[] = []): string {
    const { node, variable, dependencies } = move;
    const known = this.#hoistedLocals.get(node);
    if (known !== undefined || !variable) return known ?? "";
    const words = splitIdentifier(variable.name);
    const qualified = getEnclosingPrefixes(node, this.#buffer.file).map((prefix) => [...prefix, ...words].join("_"));
    const name = this.#hoister.rename(
      variable,
      [...candidates, words.join("_"), ...qualified].filter((one) => /^\p{L}/u.test(one)),
    );
    this.#hoistedLocals.set(node, name);
    for (const dependency of dependencies) this.#hoistLocal(dependency);
    this.tasks.push({
      node: variable.declaration,
      run: () => this.moved.set(node, this.#hoister.hoistDeclaration(move, name)),
    });
    return name;
  }
}
