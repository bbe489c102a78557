import { getCallAsCallee, isModuleLevel, isReference, resolveBinding, walk } from "@prompt-cache/analysis";
import type { Binding, Node, SourceFile } from "@prompt-cache/analysis";
import { getStatementDeclarations } from "../ast/nodes.ts";

type OriginalOffsets = ReadonlyMap<number, number>;

/** The only global that generated code reads. */
const GENERATED_GLOBAL = "Object";

function collectReferences({ program }: SourceFile): Map<number, Node & { name: string }> {
  const references = new Map<number, Node & { name: string }>();
  walk(program, (node) => {
    if ((node.type === "Identifier" || node.type === "JSXIdentifier") && isReference(node)) {
      references.set(node.start, node);
    }
  });
  return references;
}

function isInType({ parent }: Node): boolean {
  return /^TS(?!\w+Expression$)/.test(parent?.type ?? "");
}

/**
 * Checks that each identifier from `input` resolves in `output` to the declaration that it had before, and that each
 * generated identifier resolves to a generated declaration, or to a helper function from an earlier run.
 */
export function checkBindings(
  input: SourceFile,
  output: SourceFile,
  originalOffsets: OriginalOffsets,
): string | undefined {
  const inputReferences = collectReferences(input);
  for (const [offset, id] of collectReferences(output)) {
    const binding = resolveBinding(id);
    const declaredAt = binding ? (originalOffsets.get(binding.id.start) ?? "generated") : "global";
    const original = inputReferences.get(originalOffsets.get(offset) ?? -1);
    const isValid = original
      ? declaredAt === (resolveBinding(original)?.id.start ?? "global")
      : isInType(id) ||
        declaredAt === "generated" ||
        (declaredAt === "global" ? id.name === GENERATED_GLOBAL : isHelperCall(id, binding as Binding));
    if (!isValid) return `\`${id.name}\` would resolve to ${binding ? "another" : "no"} declaration`;
  }
  return undefined;
}

function isHelperCall(id: Node, binding: Binding): boolean {
  return binding.kind === "function" && isModuleLevel(binding) && getCallAsCallee(id) !== undefined;
}

/** The top-level variables of `output` that are generated, or that were local variables of `input`. */
export function findNewConstants(input: SourceFile, output: SourceFile, originalOffsets: OriginalOffsets): Binding[] {
  const topLevelOffsets = new Set(input.program.body.flatMap(getStatementDeclarations).map(({ start }) => start));
  return output.program.body
    .filter(({ type }) => type === "VariableDeclaration")
    .flatMap(getStatementDeclarations)
    .filter(({ start }) => !topLevelOffsets.has(originalOffsets.get(start) ?? -1))
    .flatMap((id) => resolveBinding(id) ?? []);
}
