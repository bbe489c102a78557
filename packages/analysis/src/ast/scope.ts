import { memoize } from "../memoize.ts";
import { contains, isClass, isFunction } from "./nodes.ts";
import type { Identifier, Node } from "./nodes.ts";
import { getSourceFile } from "./source-file.ts";

/**
 * A declared name. Scopes are built on first lookup: the analysis resolves few names in a file,
 * and resolving all of them eagerly would cost as much as the parse.
 */
export interface Binding {
  name: string;
  kind: "const" | "let" | "var" | "parameter" | "function" | "class" | "import" | "type" | "other";
  /** The identifier that declares it, which may sit inside a pattern. */
  id: Identifier;
  /** The declarator, import specifier, function, class or type. For a parameter, its function. */
  declaration: Node;
  /** The program, function, block, loop or other node in which the name is visible. */
  scope: Node;
}

type Scope = Map<string, Binding>;

// A type and a value can share a name, so types are stored under a key that is not a valid identifier.
const getTypeKey = (name: string): string => `type ${name}`;

/** The identifiers that a pattern declares or assigns. */
export function getBoundIdentifiers(pattern: Node | null): Identifier[] {
  switch (pattern?.type) {
    case "Identifier":
      return [pattern];
    case "AssignmentPattern":
      return getBoundIdentifiers(pattern.left);
    case "RestElement":
      return getBoundIdentifiers(pattern.argument);
    case "TSParameterProperty":
      return getBoundIdentifiers(pattern.parameter);
    case "Property":
      return getBoundIdentifiers(pattern.value);
    case "ObjectPattern":
      return (pattern.properties as Node[]).flatMap(getBoundIdentifiers);
    case "ArrayPattern":
      return (pattern.elements as (Node | null)[]).flatMap(getBoundIdentifiers);
    default:
      return [];
  }
}

/** The statements nested in `node` that belong to the same function. */
function getNestedStatements(node: Node): (Node | null | undefined)[] {
  switch (node.type) {
    case "BlockStatement":
      return node.body;
    case "IfStatement":
      return [node.consequent, node.alternate];
    case "ForStatement":
      return [node.init, node.body];
    case "ForInStatement":
    case "ForOfStatement":
      return [node.left, node.body];
    case "WhileStatement":
    case "DoWhileStatement":
    case "LabeledStatement":
      return [node.body];
    case "TryStatement":
      return [node.block, node.handler?.body, node.finalizer];
    case "SwitchStatement":
      return node.cases.flatMap((branch) => branch.consequent);
    default:
      return [];
  }
}

function readScope(node: Node): Scope {
  const scope: Scope = new Map();
  const add = (id: Identifier | null, kind: Binding["kind"], declaration: Node): void => {
    if (!id) return;
    const key = kind === "type" ? getTypeKey(id.name) : id.name;
    if (kind !== "var" || !scope.has(key)) scope.set(key, { name: id.name, kind, id, declaration, scope: node });
  };
  const declare = (statement: Node | null | undefined, hoistsVar: boolean): void => {
    switch (statement?.type) {
      case "VariableDeclaration": {
        if (statement.kind === "var" && !hoistsVar) return;
        const kind = statement.kind === "let" || statement.kind === "var" ? statement.kind : "const";
        for (const declarator of statement.declarations) {
          for (const id of getBoundIdentifiers(declarator.id)) add(id, kind, declarator);
        }
        return;
      }
      case "FunctionDeclaration":
        return add(statement.id, "function", statement);
      case "ClassDeclaration":
        return add(statement.id, "class", statement);
      case "TSEnumDeclaration":
      case "TSImportEqualsDeclaration":
      case "TSModuleDeclaration":
        if (statement.id.type === "Identifier" && !scope.has(statement.id.name)) add(statement.id, "other", statement);
        return;
      case "TSInterfaceDeclaration":
      case "TSTypeAliasDeclaration":
        return add(statement.id, "type", statement);
      case "ImportDeclaration":
        return statement.specifiers.forEach((specifier) => add(specifier.local, "import", specifier));
      case "ExportNamedDeclaration":
      case "ExportDefaultDeclaration":
        return declare(statement.declaration, hoistsVar);
    }
  };
  const hoistVars = (statement: Node | null | undefined): void => {
    if (statement?.type === "VariableDeclaration" && statement.kind === "var") declare(statement, true);
    else if (statement) getNestedStatements(statement).forEach(hoistVars);
  };

  if (isFunction(node)) {
    if (node.type === "FunctionExpression") add(node.id, "function", node);
    for (const id of (node.params as Node[]).flatMap(getBoundIdentifiers)) add(id, "parameter", node);
    hoistVars(node.body);
  } else if (node.type === "Program" || node.type === "StaticBlock" || node.type === "TSModuleBlock") {
    for (const statement of node.body) {
      declare(statement, true);
      hoistVars(statement);
    }
  } else if (node.type === "CatchClause") {
    for (const id of getBoundIdentifiers(node.param)) add(id, "other", node);
  } else if (isClass(node)) {
    add(node.id, "class", node);
  } else {
    for (const statement of getNestedStatements(node)) declare(statement, false);
  }
  return scope;
}

const getScope = memoize(readScope);

const SCOPE_TYPES = new Set<Node["type"]>([
  "ArrowFunctionExpression",
  "BlockStatement",
  "CatchClause",
  "ClassExpression",
  "ForInStatement",
  "ForOfStatement",
  "ForStatement",
  "FunctionDeclaration",
  "FunctionExpression",
  "Program",
  "StaticBlock",
  "SwitchStatement",
  "TSModuleBlock",
]);

/** The variable that `name` resolves to at `node`; undefined for a global. */
export function findBinding(name: string, node: Node): Binding | undefined {
  for (let ancestor: Node | null | undefined = node; ancestor; ancestor = ancestor.parent) {
    if (!SCOPE_TYPES.has(ancestor.type)) continue;
    const binding = getScope(ancestor).get(name);
    if (binding) return binding;
  }
  return undefined;
}

/** The interface, alias, class or import that `name` resolves to in a type at `node`. */
export function findTypeBinding(name: string, node: Node): Binding | undefined {
  return findBinding(getTypeKey(name), node) ?? findBinding(name, node);
}

export function resolveBinding(node: Node): Binding | undefined {
  return node.type === "Identifier" || node.type === "JSXIdentifier" ? findBinding(node.name, node) : undefined;
}

/** Whether an identifier names a variable, rather than a property, label or type. `typeof x` in a type counts. */
export function isReference(node: Node): boolean {
  const parent = node.parent;
  if (!parent) return false;
  if (node.type === "JSXIdentifier") {
    if (parent.type === "JSXMemberExpression") return parent.object === node;
    return parent.type === "JSXOpeningElement" && /^[^a-z]/.test(node.name);
  }
  if (node.type !== "Identifier") return false;
  switch (parent.type) {
    case "MemberExpression":
      return parent.object === node || parent.computed;
    case "TSQualifiedName":
      return parent.left === node && parent.parent?.type !== "TSTypeReference";
    case "ExportSpecifier":
      return parent.local === node && !(parent.parent?.type === "ExportNamedDeclaration" && parent.parent.source);
    case "ImportSpecifier":
    case "LabeledStatement":
    case "BreakStatement":
    case "ContinueStatement":
    case "MetaProperty":
    case "TSTypeReference":
    case "TSTypeParameter":
    case "TSInterfaceDeclaration":
    case "TSTypeAliasDeclaration":
    case "TSInterfaceHeritage":
    case "TSFunctionType":
    case "TSMethodSignature":
    case "TSIndexSignature":
    case "TSNamedTupleMember":
      return false;
    case "TSEnumMember":
      return parent.id !== node;
    default:
      return !("key" in parent && parent.key === node && !("computed" in parent && parent.computed));
  }
}

/** Every read and write of a variable, in source order, without its declaration. */
export const findReferences = memoize((binding: Binding): readonly Node[] =>
  getSourceFile(binding.id)
    .getIdentifiers(binding.name)
    .filter(
      (id) => id !== binding.id && contains(binding.scope, id) && isReference(id) && resolveBinding(id) === binding,
    ),
);

export function isModuleLevel(binding: Binding): boolean {
  return binding.scope.type === "Program";
}

/** The initializer of a variable's declaration. */
export function getInitializer(binding: Binding | undefined): Node | undefined {
  return binding?.declaration.type === "VariableDeclarator" ? (binding.declaration.init ?? undefined) : undefined;
}

/** The identifiers that a declaration binds. */
export function getDeclaredIdentifiers(declaration: Node | null): Node[] {
  if (declaration?.type === "VariableDeclaration") {
    return declaration.declarations.flatMap(({ id }) => getBoundIdentifiers(id));
  }
  return declaration && "id" in declaration && declaration.id ? [declaration.id] : [];
}
