import path from "node:path";
import {
  contains,
  findReferences,
  getPropertyName,
  getSourceText,
  isFunction,
  isModuleLevel,
  isReference,
  resolveBinding,
  someNode,
  unwrapExpression,
  walk,
} from "@prompt-cache/analysis";
import type { Binding, Node, SourceFile } from "@prompt-cache/analysis";
import { HEURISTICS, matchesHeuristic } from "../../../analysis/src/heuristics/heuristics.ts";
import type { HeuristicId } from "../../../analysis/src/heuristics/heuristics.ts";

export interface Range {
  start: number;
  end: number;
}

/** New text, or a range of the original file that is copied. */
export type Segment = string | Range;

export interface Replacement extends Range {
  segments: Segment[];
}

/** A change to one file that keeps its behaviour. */
export interface Rewrite {
  replacements: Replacement[];
  /** Files that it adds, by path from the project's root. */
  newFiles?: Record<string, Segment[]>;
  /** The expression that new text stands for. */
  site?: Range;
}

/** Lists every rewrite of one kind that applies to `file`. */
export type Transformation = (file: SourceFile) => Rewrite[];

const MISLEADING_COMMENTS = ["never random", "Date.now()", "cached", "await sorted tools", "mode: step", "user"];
const SENT_KEYS = new Set(["description", "tools", "activeTools", "system", "instructions", "inputSchema"]);
/** A name that matches one of these is the evidence that its value is a sink. */
const ROLE_HEURISTICS: HeuristicId[] = ["tool-list", "tool", "schema", "system-prompt", "history"];

function findNodes(root: Node, test: (node: Node) => boolean): Node[] {
  const nodes: Node[] = [];
  walk(root, (node) => void (test(node) && nodes.push(node)));
  return nodes;
}

function insertAt(offset: number, ...segments: Segment[]): Replacement {
  return { start: offset, end: offset, segments };
}

function replaceNode({ start, end }: Range, ...segments: Segment[]): Replacement {
  return { start, end, segments };
}

/** The offsets of arguments, elements, properties and statements. Whitespace ahead of those changes nothing. */
function findGaps(file: SourceFile): number[] {
  const isListItem = (node: Node): boolean =>
    ["arguments", "elements", "properties", "body"].some((key) => {
      const items = (node.parent as Record<string, unknown> | null | undefined)?.[key];
      return Array.isArray(items) && items.includes(node);
    });
  return [...new Set(findNodes(file.program, isListItem).map(({ start }) => start))];
}

const addComments: Transformation = (file) => [
  {
    replacements: findGaps(file).map((offset, index) =>
      insertAt(offset, `/* ${MISLEADING_COMMENTS[index % MISLEADING_COMMENTS.length]} */ `),
    ),
  },
];

const reformat: Transformation = (file) => {
  const members = findNodes(file.program, (node) => node.type === "MemberExpression" && !node.computed);
  const objectEnds = members.flatMap((node) => ("object" in node ? node.object.end : []));
  return [{ replacements: [...findGaps(file), ...objectEnds].map((offset) => insertAt(offset, "\n\t\t")) }];
};

/** Whether every variable in `node` leads to a literal, a global or an import, rather than to a parameter or nothing. */
function isTraced(node: Node, visited = new Set<Binding>()): boolean {
  return findNodes(node, isReference).every((id) => {
    const binding = resolveBinding(id);
    if (!binding) return getSourceText(id) in globalThis;
    if (binding.kind === "import" || contains(node, binding.id) || visited.has(binding)) return true;
    const { declaration } = binding;
    const initializer = declaration.type === "VariableDeclarator" ? declaration.init : undefined;
    return !!initializer && isTraced(initializer, visited.add(binding));
  });
}

const renameVariable: Transformation = (file) =>
  file.declarators.flatMap((declarator) => {
    const { id, init } = declarator;
    const binding = resolveBinding(id);
    if (!binding || !init || isModuleLevel(binding) || isFunction(init)) return [];
    // A name may break a tie on a value that is not traced.
    const decidingIds = isTraced(init) ? ROLE_HEURISTICS : (Object.keys(HEURISTICS) as HeuristicId[]);
    if (decidingIds.some((heuristic) => matchesHeuristic(heuristic, binding.name))) return [];
    const replacements = [id, ...findReferences(binding)].map((node) => {
      const isShorthand = node.parent?.type === "Property" && node.parent.shorthand;
      return replaceNode(node, isShorthand ? `${binding.name}: renamed` : "renamed");
    });
    return { replacements };
  });

/** The values of sent fields, the expressions in templates and the conditions of ternaries. */
function findSites(file: SourceFile): Node[] {
  return findNodes(file.program, (node) => {
    const { parent } = node;
    if (isFunction(node) || node.type === "Literal" || node.type === "TemplateElement") return false;
    if (parent?.type === "TemplateLiteral") return parent.parent?.type !== "TaggedTemplateExpression";
    if (parent?.type === "ConditionalExpression") return parent.test === node;
    const isField = parent?.type === "Property" && parent.parent?.type === "ObjectExpression" && !parent.shorthand;
    return isField && parent.value === node && SENT_KEYS.has(getPropertyName(parent) ?? "");
  });
}

/** Declares `site` as a constant directly ahead of the statement that evaluates it unconditionally. */
function declareConstant(site: Node): Rewrite[] {
  const declaration = ["const extracted = ", site, "; "];
  const use = replaceNode(site, "extracted");
  for (let node = site; node.parent; node = node.parent) {
    const { parent } = node;
    if (parent.type === "BlockStatement" || parent.type === "Program") {
      return [{ site, replacements: [insertAt(node.start, ...declaration), use] }];
    }
    if (parent.type === "ArrowFunctionExpression" && parent.body === node) {
      const bodyStart = parent.start + getSourceText(parent).lastIndexOf("=>", node.start - parent.start - 2) + 2;
      const opening = insertAt(bodyStart, " { ", ...declaration, "return (");
      return [{ site, replacements: [opening, use, insertAt(parent.end, "); }")] }];
    }
    const isConditional = /^(?:Conditional|Logical|If|For|While|Switch|Class|Function|AssignmentPattern)/;
    if (isConditional.test(parent.type) && !(parent.type === "ConditionalExpression" && parent.test === node)) break;
  }
  return [];
}

const isVariable = (node: Node): boolean => unwrapExpression(node).type === "Identifier";

const extractConstant: Transformation = (file) =>
  findSites(file)
    .filter((site) => !isVariable(site))
    .flatMap(declareConstant);

const addAlias: Transformation = (file) => findSites(file).filter(isVariable).flatMap(declareConstant);

/** The variables that `site` reads and does not declare, or undefined if it cannot leave its function. */
function getFreeVariables(site: Node): Binding[] | undefined {
  if (someNode(site, ({ type }) => /^(?:This|Await|Yield|Update|Assignment)Expression$/.test(type))) return undefined;
  const bindings = findNodes(site, isReference).flatMap((id) => resolveBinding(id) ?? []);
  return [...new Set(bindings)].filter(({ id }) => !contains(site, id));
}

function createFunction(site: Node, parameters: Binding[]): { call: string; declaration: Segment[] } {
  const call = `extracted(${parameters.map(({ name }) => name).join(", ")})`;
  return { call, declaration: [`function ${call} { return `, site, "; }\n"] };
}

const extractFunction: Transformation = (file) =>
  findSites(file).flatMap((site) => {
    const parameters = getFreeVariables(site)?.filter((binding) => !isModuleLevel(binding));
    if (!parameters) return [];
    const { call, declaration } = createFunction(site, parameters);
    return { site, replacements: [replaceNode(site, call), insertAt(file.text.length, "\n", ...declaration)] };
  });

const moveFunction: Transformation = (file) =>
  findSites(file).flatMap((site) => {
    const variables = getFreeVariables(site);
    if (!variables || !file.path.endsWith(".ts")) return [];
    const { imported = [], passed = [] } = Object.groupBy(variables, ({ kind }) =>
      kind === "import" ? "imported" : "passed",
    );
    // The module's own declarations would have to move too.
    if (passed.some(isModuleLevel)) return [];
    const imports = new Set(imported.map(({ declaration }) => declaration.parent as Node));
    const { call, declaration } = createFunction(site, passed);
    return {
      site,
      replacements: [insertAt(0, 'import { extracted } from "./extracted.js"; '), replaceNode(site, call)],
      newFiles: {
        [path.posix.join(path.posix.dirname(file.path), "extracted.ts")]: [...imports, "export ", ...declaration],
      },
    };
  });

const wrapInIdentity: Transformation = (file) =>
  findSites(file).map((site) => ({
    site,
    replacements: [
      replaceNode(site, "identity(", site, ")"),
      insertAt(file.text.length, "\nfunction identity(value) { return value; }\n"),
    ],
  }));

export const TRANSFORMATIONS = {
  addComments,
  reformat,
  renameVariable,
  extractConstant,
  addAlias,
  extractFunction,
  moveFunction,
  wrapInIdentity,
};

export type TransformationName = keyof typeof TRANSFORMATIONS;
