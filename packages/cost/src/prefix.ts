// Imported by path, because the runtime package exports only its built public API.
export * from "../../runtime/src/internal.ts";
