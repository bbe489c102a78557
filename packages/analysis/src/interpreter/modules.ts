import type { ImportPath } from "../ast/imports.ts";
import type { Node } from "../ast/nodes.ts";
import { findBinding } from "../ast/scope.ts";
import { getSourceFile } from "../ast/source-file.ts";
import { findExport, getExportTable, resolveProjectImport } from "../module-graph/exports.ts";
import { evaluate } from "./expressions.ts";
import { memoizeInFrame } from "./frame.ts";
import type { Frame } from "./frame.ts";
import { readMember } from "./members.ts";
import { createExternal, createThunk, UNKNOWN } from "./values.ts";
import type { Entry, Namespace, Value } from "./values.ts";
import { readBinding } from "./variables.ts";

/** The module that `specifier` names at `node`: its namespace, its `module.exports`, or a third party's package. */
export function importModule(specifier: string, node: Node, frame: Frame): Value {
  const { context } = frame;
  const file = resolveProjectImport(context.project, specifier, node);
  if (!file) return createExternal(node, { module: specifier });
  const homeFrame = context.getModuleFrame(file);
  const { whole } = getExportTable(file);
  if (!whole) return { kind: "namespace", node, file, frame: homeFrame };
  return memoizeInFrame(homeFrame, getExportTable, () => createThunk(() => evaluate(whole, homeFrame)))();
}

export function importValue({ specifier, path }: ImportPath, node: Node, frame: Frame): Value {
  const module = importModule(specifier, node, frame);
  const isWhole =
    path[0] === "default" &&
    module.kind !== "external" &&
    !(module.kind === "namespace" && getExportTable(module.file).named.has("default"));
  return path.slice(isWhole ? 1 : 0).reduce((value, name) => readMember(value, name, node, frame), module);
}

export function readExport({ file, frame }: Namespace, name: string): Value {
  const value = memoizeInFrame(frame, `export ${name}`, () =>
    createThunk(() => {
      const found = findExport(frame.context.project, file, name);
      if (!found) return UNKNOWN;
      const homeFrame = frame.context.getModuleFrame(getSourceFile(found.node));
      if ("expression" in found) return evaluate(found.expression, homeFrame);
      if ("from" in found) return frame.context.nested(() => importValue(found.from, found.node, homeFrame));
      const binding = findBinding(found.local, found.node);
      return binding ? frame.context.nested(() => readBinding(binding, homeFrame)) : UNKNOWN;
    }),
  );
  return value();
}

/** A namespace's values. JavaScript lists them by name, not in the order written. */
export function getNamespaceEntries(namespace: Namespace): Entry[] {
  const files = new Set([namespace.file]);
  const nodes = new Map<string, Node>();
  for (const file of files) {
    const { named, stars } = getExportTable(file);
    for (const [name, found] of named) {
      if (!("local" in found) || findBinding(found.local, found.node)) nodes.set(name, nodes.get(name) ?? found.node);
    }
    for (const specifier of stars) {
      files.add(namespace.frame.context.project.resolveSourceFile(specifier, file.path) ?? file);
    }
  }
  return [...nodes]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([key, node]) => ({ node, key, value: createThunk(() => readExport(namespace, key)), guards: [] }));
}
