export { RULES } from "./all-rules.ts";
export type * from "./rule.ts";
export { FileLint } from "./lint.ts";
export * from "./notice.ts";
export * from "./presets.ts";
export { getDocsPath } from "./docs-path.ts";
export * from "./lock/index.ts";
