import { getEnclosingFunctionName, getListOfElement } from "../ast/callbacks.ts";
import { getMutationAt } from "../ast/mutations.ts";
import type { Mutation } from "../ast/mutations.ts";
import { getRootObject, someNode } from "../ast/nodes.ts";
import { isModuleLevel, isReference, resolveBinding } from "../ast/scope.ts";
import type { SourceFile } from "../ast/source-file.ts";
import { getSourceText } from "../ast/source-file.ts";
import { matchesHeuristic } from "../heuristics/heuristics.ts";
import { EXAMPLE_KEYS, MARKER_KEYS, SCHEMA_KEYS } from "./sdk-models.ts";

/** Fields whose value is sent, and through which a write to a definition therefore goes. */
export const SERIALIZED_FIELDS = [
  ...SCHEMA_KEYS,
  ...EXAMPLE_KEYS,
  ...MARKER_KEYS,
  "description",
  "providerOptions",
  "properties",
  "required",
  "additionalProperties",
  "strict",
];
/** A file without this text has no write that `findWrites` accepts. */
export const MAY_WRITE_TOOLS = /tool|\bschema\s*\./i;
export const LIST_MUTATORS = ["push", "unshift", "splice", "pop", "shift"];
/** Fields of a JSON Schema with common names. They count only in a function that is named for schemas. */
export const SCHEMA_FIELDS = ["type", "enum", "items", "default", "format"];

const isListName = (name: string | undefined): boolean => matchesHeuristic("tool-list", name);

/** The keys that are set on, or deleted from, a variable that is named like a record of tools. */
function findKeyWrites(file: SourceFile): Mutation[] {
  const names = file.identifierNames.filter((name) => /tool/i.test(name) && isListName(name));
  return file.getIdentifiersIn(names.toArray()).flatMap((id): Mutation[] => {
    const mutation = isReference(id) ? getMutationAt(id) : undefined;
    const binding = resolveBinding(id);
    if (mutation?.path.length !== 1 || !binding) return [];
    const isNamed = typeof mutation.path[0] === "string";
    // A module that deletes any key from a record of its own implements a registry.
    if (mutation.kind === "delete") {
      return isNamed || !isModuleLevel(binding) || binding.kind === "import" ? [mutation] : [];
    }
    return mutation.kind === "assign" && mutation.operator === "=" && isNamed ? [mutation] : [];
  });
}

function findMutationsThrough(file: SourceFile, names: string[]): Mutation[] {
  const roots = file
    .getIdentifiersIn(names)
    .flatMap((id) => (id.parent?.type === "MemberExpression" ? [getRootObject(id.parent)] : []));
  return [...new Set(roots)].flatMap((root) => {
    const mutation = getMutationAt(root);
    // A write to a field of `this` is state, and is reported where the state is sent.
    return mutation && mutation.kind !== "pass" && !(root.type === "ThisExpression" && mutation.path.length < 2)
      ? [mutation]
      : [];
  });
}

/** The mutations in `file` that may change a tool or a tool list, by the names in their access paths. */
export function findWrites(file: SourceFile): Mutation[] {
  if (!MAY_WRITE_TOOLS.test(file.text)) return [];
  const intoLists = findMutationsThrough(file, LIST_MUTATORS).filter(({ reference, path }) => {
    const name = path.at(-1) ?? (reference.type === "Identifier" ? reference.name : "");
    return typeof name === "string" && isListName(name);
  });
  const intoDefinitions = findMutationsThrough(file, SERIALIZED_FIELDS).filter(({ reference, path }) => {
    // A variable named `args` is a command line or a call's input.
    const names = getSourceText(reference) === "args" ? path : [getSourceText(reference), ...path];
    return names.some((name) => SERIALIZED_FIELDS.includes(name as string));
  });
  const renames = findMutationsThrough(file, ["name"]).filter(({ path, reference }) => {
    const list = path.at(-1) === "name" ? getListOfElement(reference) : undefined;
    return list !== undefined && someNode(list, (node) => node.type === "Identifier" && isListName(node.name));
  });
  const merges = file.calls.flatMap((call) => {
    const [target] = call.arguments;
    const mutation = target?.type === "Identifier" ? getMutationAt(target) : undefined;
    if (mutation?.kind !== "merge" || target?.type !== "Identifier") return [];
    const binding = resolveBinding(target);
    const isModuleConstant = binding !== undefined && isModuleLevel(binding);
    return isModuleConstant || isListName(target.name) || matchesHeuristic("tool", target.name) ? [mutation] : [];
  });
  const intoSchemas = findMutationsThrough(file, SCHEMA_FIELDS).filter(
    ({ kind, node }) => kind === "assign" && matchesHeuristic("schema", getEnclosingFunctionName(node)),
  );
  const mutations = [...intoDefinitions, ...intoSchemas, ...intoLists, ...findKeyWrites(file), ...renames, ...merges];
  return [...new Map(mutations.map((mutation) => [mutation.node, mutation])).values()];
}
