import type { Comment, Program } from "oxc-parser";
import { contains, walk } from "./nodes.ts";
import type { CallNode, ClassNode, FunctionNode, Node, NodeOfType, ObjectNode } from "./nodes.ts";
import { parseText } from "./parser.ts";
import type { SyntaxProblem } from "./parser.ts";

/** Both count from 1; a column counts UTF-16 units, as ESLint's do. */
export interface Position {
  line: number;
  column: number;
}

const NO_NODES: readonly Node[] = [];
const filesByProgram = new WeakMap<Node, SourceFile>();

/** A parsed file whose nodes have parent links. Offsets refer to `text`, which has no BOM. */
export class SourceFile {
  readonly path: string;
  readonly text: string;
  readonly program: Program;
  /** The first syntax error. The parser recovers from some; after the others `program` is empty. */
  readonly problem: SyntaxProblem | undefined;
  readonly objects: ObjectNode[] = [];
  readonly declarators: NodeOfType<"VariableDeclarator">[] = [];
  readonly calls: CallNode[] = [];
  readonly functions: FunctionNode[] = [];
  readonly classes: ClassNode[] = [];
  readonly importExpressions: Node[] = [];
  readonly #identifiersByName = new Map<string, Node[]>();
  #comments: Comment[] | undefined;
  #lineStarts: number[] | undefined;

  /** `tree` is typescript-estree's tree of the same text, which has the same nodes and saves parsing it again. */
  constructor(path: string, text: string, tree?: object) {
    const parsed = tree ? undefined : parseText(path, text);
    this.path = path;
    this.text = text;
    this.program = parsed?.program ?? (tree as Program);
    this.problem = parsed?.problem;
    this.#comments = parsed?.comments;
    filesByProgram.set(this.program, this);
    walk(this.program, (node) => {
      if (tree && node.range) {
        node.start = node.range[0];
        node.end = node.range[1];
      }
      this.#indexNode(node);
    });
  }

  #indexNode(node: Node): void {
    switch (node.type) {
      case "Identifier":
      case "JSXIdentifier":
      case "PrivateIdentifier": {
        const name = node.type === "PrivateIdentifier" ? `#${node.name}` : node.name;
        const identifiers = this.#identifiersByName.get(name);
        if (identifiers) identifiers.push(node);
        else this.#identifiersByName.set(name, [node]);
        break;
      }
      case "ImportExpression":
        this.importExpressions.push(node);
        break;
      case "VariableDeclarator":
        this.declarators.push(node);
        break;
      case "ObjectExpression":
        this.objects.push(node);
        break;
      case "CallExpression":
      case "NewExpression":
        this.calls.push(node);
        break;
      case "ArrowFunctionExpression":
      case "FunctionDeclaration":
      case "FunctionExpression":
        this.functions.push(node);
        break;
      case "ClassDeclaration":
      case "ClassExpression":
        this.classes.push(node);
    }
  }

  get comments(): Comment[] {
    return (this.#comments ??= parseText(this.path, this.text).comments);
  }

  /** The distinct names of the file's identifiers. */
  get identifierNames(): MapIterator<string> {
    return this.#identifiersByName.keys();
  }

  /** Every identifier named `name`, in source order: variables, properties and types alike. */
  getIdentifiers(name: string): readonly Node[] {
    return this.#identifiersByName.get(name) ?? NO_NODES;
  }

  /** The identifiers with any of `names`, grouped by name. */
  getIdentifiersIn(names: readonly string[]): Node[] {
    const found: Node[] = [];
    for (const name of names) for (const id of this.#identifiersByName.get(name) ?? NO_NODES) found.push(id);
    return found;
  }

  getPosition(offset: number): Position {
    const starts = (this.#lineStarts ??= findLineStarts(this.text));
    let [low, high] = [0, starts.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if ((starts[middle] as number) <= offset) low = middle;
      else high = middle - 1;
    }
    return { line: low + 1, column: offset - (starts[low] as number) + 1 };
  }
}

function findLineStarts(text: string): number[] {
  return [0, ...Array.from(text.matchAll(/\r\n|[\n\r\u2028\u2029]/g), (match) => match.index + match[0].length)];
}

export function getSourceFile(node: Node): SourceFile {
  let root = node;
  while (root.parent) root = root.parent;
  return filesByProgram.get(root) as SourceFile;
}

/** Like `contains`, for nodes that may be in different files. */
export function encloses(outer: Node, inner: Node): boolean {
  return contains(outer, inner) && getSourceFile(outer) === getSourceFile(inner);
}

export function getSourceText(node: Node): string {
  return getSourceFile(node).text.slice(node.start, node.end);
}

/** A file's first syntax error. Even one that the parser recovers from makes an edit unsafe. */
export function describeSyntaxError(file: SourceFile): string | undefined {
  if (!file.problem) return undefined;
  const { line, column } = file.getPosition(file.problem.offset);
  return `syntax error at ${line}:${column}: ${file.problem.message}`;
}
