export { createFixes } from "./fixes.ts";
export type { Fix } from "./fixes.ts";
export { getLockName } from "./ast/containers.ts";
export { getToolLabel } from "./moves/inline-tools.ts";
export { migrate } from "./migrate.ts";
export type { Migration } from "./migration.ts";
export { planFileMigration } from "./plan.ts";
export type { MigrationPlan, PlanOptions } from "./plan.ts";
export { hasSameSyntaxTree } from "./verify/syntax-tree.ts";
