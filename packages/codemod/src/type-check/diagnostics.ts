import type { LazyProgram, TypeDiagnostic } from "./compiler.ts";

/** "Cannot find module", and its variants that suggest a package of types. */
const MISSING_MODULE_CODES = new Set([2307, 2792, 7016]);

/** The imports that resolve to no types, so that the values from them are not checked. */
export function getMissingModules(diagnostics: TypeDiagnostic[]): string[] {
  const missing = diagnostics.filter(({ code }) => MISSING_MODULE_CODES.has(code));
  return [...new Set(missing.map(({ subject }) => subject.slice(1, -1)))];
}

/** The first error of `file` in `after` that matches none in `before`, by its code and its message or source text. */
export function findNewError(before: LazyProgram, after: LazyProgram, file: string): string | undefined {
  const diagnostics = after.getDiagnostics(file);
  const unmatched = diagnostics.length > 0 ? [...before.getDiagnostics(file)] : [];
  // Each earlier diagnostic matches at most one later one.
  const matchEarlier = (diagnostic: TypeDiagnostic, key: "message" | "subject"): boolean => {
    const index = unmatched.findIndex((other) => other.code === diagnostic.code && other[key] === diagnostic[key]);
    if (index !== -1) unmatched.splice(index, 1);
    return index !== -1;
  };
  const error = diagnostics.filter((one) => !matchEarlier(one, "message")).find((one) => !matchEarlier(one, "subject"));
  return error && `TS${error.code}: ${error.message}`;
}
