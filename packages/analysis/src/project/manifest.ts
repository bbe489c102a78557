import fs from "node:fs";
import path from "node:path";
import { getAncestorDirectories, readText } from "./files.ts";
import { ProjectError } from "./project-error.ts";

export interface Manifest {
  name?: unknown;
  main?: unknown;
  exports?: unknown;
  workspaces?: string[] | { packages?: string[] };
  dependencies?: Record<string, string>;
  devDependencies?: Record<string, string>;
  peerDependencies?: Record<string, string>;
  optionalDependencies?: Record<string, string>;
  promptCache?: unknown;
}

/** The package.json in `directory`, if there is one. */
export function readManifest(directory: string): Manifest | undefined {
  const file = path.join(directory, "package.json");
  if (!fs.existsSync(file)) return undefined;
  try {
    return JSON.parse(readText(file)) as Manifest;
  } catch (cause) {
    throw new ProjectError(`${file} cannot be read: ${(cause as Error).message}`, { cause });
  }
}

/** Like `readManifest`, but returns undefined for invalid JSON, as templates and fixtures may contain. */
export function tryReadManifest(directory: string): Manifest | undefined {
  try {
    return readManifest(directory);
  } catch {
    return undefined;
  }
}

export function getDeclaredDependencies(manifest: Manifest | undefined): Record<string, string> {
  return { ...manifest?.peerDependencies, ...manifest?.devDependencies, ...manifest?.dependencies };
}

/** The major version of a dependency as seen from `file`: the installed one, or else the one declared. */
export function readMajorVersion(dependency: string, file: string): number | undefined {
  const directories = [...getAncestorDirectories(path.dirname(file))];
  const readInstalledVersion = (directory: string): unknown =>
    (tryReadManifest(path.join(directory, "node_modules", dependency)) as { version?: string } | undefined)?.version;
  const readDeclaredVersion = (directory: string): unknown =>
    getDeclaredDependencies(tryReadManifest(directory))[dependency];
  for (const readVersion of [readInstalledVersion, readDeclaredVersion]) {
    for (const directory of directories) {
      const version = readVersion(directory);
      if (typeof version === "string") return Number(/^[\^~=v]?(\d+)\b/.exec(version)?.[1]) || undefined;
    }
  }
  return undefined;
}
