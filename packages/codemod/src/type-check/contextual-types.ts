import { Project as MorphProject, ts } from "ts-morph";
import type { ExpectedType, TypeName } from "../moves/constant-type.ts";

function findLiteralAt(node: ts.Node, start: number, source: ts.SourceFile): ts.ObjectLiteralExpression | undefined {
  if (ts.isObjectLiteralExpression(node) && node.getStart(source) === start) return node;
  return ts.forEachChild(node, (child) =>
    child.pos <= start && start < child.end ? findLiteralAt(child, start, source) : undefined,
  );
}

/** How a file can name a type: it has it in scope, or already imports from a module that exports it. */
function findTypeName(source: ts.SourceFile, checker: ts.TypeChecker, symbol: ts.Symbol): TypeName | undefined {
  const isSameSymbol = (other: ts.Symbol): boolean =>
    checker.getExportSymbolOfSymbol(other.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(other) : other) ===
    symbol;
  const inScope = checker.getSymbolsInScope(source, ts.SymbolFlags.Type | ts.SymbolFlags.Alias);
  if (inScope.some((one) => one.name === symbol.name && isSameSymbol(one))) return { name: symbol.name };
  for (const { moduleSpecifier } of source.statements.filter(ts.isImportDeclaration)) {
    const module = checker.getSymbolAtLocation(moduleSpecifier);
    const found =
      module && checker.getExportsOfModule(module).find((one) => one.name !== "default" && isSameSymbol(one));
    if (found && ts.isStringLiteral(moduleSpecifier)) return { name: found.name, from: moduleSpecifier.text };
  }
  return undefined;
}

/** The non-generic interface or type alias that declares the property whose value is the literal. */
function getDeclaringType(checker: ts.TypeChecker, { parent }: ts.Node): { symbol?: ts.Symbol; key?: string } {
  if (!ts.isPropertyAssignment(parent) || !ts.isIdentifier(parent.name)) return {};
  const key = parent.name.text;
  const member = checker.getContextualType(parent.parent)?.getNonNullableType().getProperty(key)?.declarations?.[0];
  const owner = member && (ts.isTypeLiteralNode(member.parent) ? member.parent.parent : member.parent);
  const isNamed = owner && (ts.isInterfaceDeclaration(owner) || ts.isTypeAliasDeclaration(owner));
  return isNamed && !owner.typeParameters ? { symbol: checker.getSymbolAtLocation(owner.name), key } : {};
}

/** Returns, for each of `files`, a query for the contextual types of its object literals. They share one program. */
export function createContextualTypeQueries(
  tsConfigFilePath: string | undefined,
  files: ReadonlyMap<string, string>,
): (file: string) => ExpectedType {
  const project = new MorphProject({
    tsConfigFilePath,
    skipAddingFilesFromTsConfig: true,
    // The SDK models name the SDKs' types. Reading the packages would take most of the time, so only source is read.
    resolutionHost: (host, getOptions) => ({
      resolveModuleNames: (specifiers, importer) =>
        specifiers.map((specifier) => {
          const { resolvedModule } = ts.resolveModuleName(specifier, importer, getOptions(), host);
          return resolvedModule?.resolvedFileName.includes("/node_modules/") ? undefined : resolvedModule;
        }),
    }),
    // No tool's type depends on the global declarations, which take longer to read than the rest of the program.
    compilerOptions: {
      allowJs: true,
      lib: ["lib.es2022.d.ts"],
      types: [],
      ...(!tsConfigFilePath && { module: ts.ModuleKind.Preserve }),
    },
  });
  for (const [file, text] of files) project.createSourceFile(file, text, { overwrite: true });
  return (file) =>
    ({ start }) => {
      const checker = project.getTypeChecker().compilerObject;
      const source = project.getSourceFileOrThrow(file).compilerNode;
      const literal = findLiteralAt(source, start, source);
      const type = literal && checker.getContextualType(literal)?.getNonNullableType();
      if (!literal || !type || type.flags & ts.TypeFlags.Any) return undefined;
      const ownSymbol = /^\w+$/.test(checker.typeToString(type)) ? (type.aliasSymbol ?? type.getSymbol()) : undefined;
      const ownName = ownSymbol && findTypeName(source, checker, ownSymbol);
      if (ownName) return ownName;
      const { symbol, key } = getDeclaringType(checker, literal);
      const ownerName = symbol && findTypeName(source, checker, symbol);
      return ownerName && { ...ownerName, key };
    };
}
