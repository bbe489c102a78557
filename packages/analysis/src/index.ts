export { FileModel } from "./file-model.ts";
export { memoize } from "./memoize.ts";
export { mayContainPrompts, mayContainToolLists, mayContainTools } from "./prefilter.ts";
export * from "./project/files.ts";
export { getDeclaredDependencies, readManifest, tryReadManifest } from "./project/manifest.ts";
export type { Manifest } from "./project/manifest.ts";
export type { ProjectInput, WordSearchCache } from "./project/inputs.ts";
export { ProjectError } from "./project/project-error.ts";
export { Project } from "./project/project.ts";
export { Projects } from "./project/projects.ts";
export { findCheckout, findRoot } from "./project/root.ts";
export { listFiles, LOCK_FILE, walkDirectory } from "./project/walk.ts";
export { isComponentFile } from "./text/component-scripts.ts";
export type { SearchableText } from "./text/searchable-text.ts";
export * from "./models/definitions.ts";
export * from "./models/requests.ts";
export * from "./models/schemas.ts";
export * from "./models/sdk-types.ts";
export * from "./models/sdk-models.ts";
export * from "./ast/nodes.ts";
export * from "./ast/initializers.ts";
export * from "./ast/imports.ts";
export { getMutationAt, INSERTING_METHODS, type Mutation } from "./ast/mutations.ts";
export * from "./ast/scope.ts";
export * from "./ast/source-file.ts";
export * from "./pinned-lists/index.ts";
export * from "./pinned-lists/serialize-tools.ts";
export type { ViolationKind, ToolField } from "./checks/violation.ts";
export type { LocatedViolation } from "./diagnostics/report-location.ts";
export { evaluate } from "./interpreter/expressions.ts";
export { EvaluationContext } from "./interpreter/frame.ts";
export {
  findExport,
  getExportTable,
  isExported,
  isExportedValue,
  resolveProjectImport,
} from "./module-graph/exports.ts";
export { findDependents, findLoadPath, isPackageImport } from "./module-graph/import-graph.ts";
export type { UnresolvedImport } from "./module-graph/import-graph.ts";
export { findConstantReferences } from "./module-graph/references.ts";
export { getToolName } from "./interpreter/tools.ts";
export { computeSinkReachability } from "./sinks/sink-reachability.ts";
export { findBuilderCandidates } from "./sinks/builder-candidates.ts";
export { getDefinitionAt } from "./models/definition-index.ts";
export type { Impact, LimitNotice, TraceStep } from "./checks/violation.ts";
export type { InventoryItem } from "./diagnostics/inventory.ts";
export { inferEndpoint, supportsToolChanges } from "./sinks/endpoints.ts";
export type { Endpoint } from "./sinks/endpoints.ts";
export { mayContainHistories } from "./checks/history/prefilter.ts";
