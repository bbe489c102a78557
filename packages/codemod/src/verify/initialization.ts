import {
  contains,
  findAncestor,
  findLoadPath,
  findReferences,
  getCallAsCallee,
  getInitializer,
  getLoadedSpecifier,
  getSourceText,
  isCall,
  isFunction,
  isModuleLevel,
  isReference,
  resolveBinding,
  unwrapExpression,
  walk,
} from "@prompt-cache/analysis";
import type { Binding, Node, Project, SourceFile } from "@prompt-cache/analysis";
import {
  getDeclaration,
  getStatementDeclarations,
  getTopLevelStatement,
  isClassicScript,
  isDeferredCode,
} from "../ast/nodes.ts";

/** The nodes that are evaluated when `root` is, which excludes the bodies of the functions that it defines. */
function collectEagerNodes(root: Node): Node[] {
  const nodes: Node[] = [];
  walk(root, (node) => {
    nodes.push(node);
    return !isDeferredCode(node);
  });
  return nodes;
}

function isInvocation(node: Node): boolean {
  if (!isCall(node)) return node.type === "AwaitExpression" || node.type === "TaggedTemplateExpression";
  // The `require` of a package runs none of the project's code.
  return getLoadedSpecifier(node)?.startsWith(".") ?? true;
}

/** Checks that the initializer of `constant`, and the functions that it calls, read only initialized variables. */
function checkInitializer(constant: Binding): string | undefined {
  const { declaration } = constant;
  const roots = new Set([getInitializer(constant) as Node]);
  for (const root of roots) {
    for (const node of collectEagerNodes(root)) {
      const isContextual = /^(This|Await|Yield)Expression$/.test(node.type) && contains(declaration, node);
      if (isContextual) return `\`${constant.name}\` would use \`${getSourceText(node)}\` outside its function`;
      const binding = isReference(node) ? resolveBinding(node) : undefined;
      if (!binding || !isModuleLevel(binding) || binding.kind === "import" || node.parent?.type === "TSTypeQuery") {
        continue;
      }
      if (binding.kind !== "function" && binding.id.start >= constant.id.start) {
        return `\`${constant.name}\` would read \`${binding.name}\` before it is initialized`;
      }
      const callee = getCallAsCallee(node) && unwrapExpression(getInitializer(binding) ?? binding.declaration);
      if (isFunction(callee) && callee.body) roots.add(callee.body);
    }
  }
  return undefined;
}

/** Checks that no statement ahead of `constant`, and no other module, can run code that reads it. */
function checkReaders(
  project: Project,
  file: SourceFile,
  constant: Binding,
  newStatements: Set<Node>,
): string | undefined {
  const problem = `\`${constant.name}\` could be read before it is initialized`;
  const earlier = (file.program.body as Node[]).filter(({ end }) => end <= constant.id.start);
  const invokesCode = (statement: Node): boolean => collectEagerNodes(statement).some(isInvocation);
  const isInCycle = (): boolean => findLoadPath(project, file.path, file.path) !== undefined;

  const references = new Set(findReferences(constant));
  for (const reference of references) {
    const statement = getTopLevelStatement(reference);
    const declaration = getDeclaration(statement);
    const isExport = statement.type.startsWith("Export");
    const exportsFunction =
      declaration.type === "FunctionDeclaration" ||
      (reference.parent?.type === "ExportSpecifier" && resolveBinding(reference)?.kind === "function");
    if (isExport && exportsFunction && isInCycle()) return problem;
    if (earlier.includes(statement)) {
      // A new constant stores its handlers without calling them.
      const isCalled = getCallAsCallee(reference) && !findAncestor(reference, isFunction);
      if (newStatements.has(statement) ? isCalled : invokesCode(statement)) return problem;
      const isStored = isExport ? isInCycle() : !declaration.type.endsWith("Declaration");
      const later = earlier.slice(earlier.indexOf(statement) + 1).filter((one) => !newStatements.has(one));
      if (isStored && later.some(invokesCode)) return problem;
    }
    // Only a function declaration can be called before its own statement has run.
    if (!earlier.includes(statement) && declaration.type !== "FunctionDeclaration") continue;
    for (const id of getStatementDeclarations(statement)) {
      const binding = resolveBinding(id);
      for (const next of binding ? findReferences(binding) : []) references.add(next);
    }
  }
  return undefined;
}

/** Checks that each of the new `constants` of `file` is initialized before any use of it can run. */
export function checkInitialization(project: Project, file: SourceFile, constants: Binding[]): string | undefined {
  if (constants.length > 0 && isClassicScript(file)) return `\`${constants[0]?.name}\` would be a global variable`;
  const newStatements = new Set(constants.map(({ id }) => getTopLevelStatement(id)));
  for (const constant of constants) {
    const problem = checkInitializer(constant) ?? checkReaders(project, file, constant, newStatements);
    if (problem) return problem;
  }
  return undefined;
}
