import { createRequire } from "node:module";
import path from "node:path";
import { readText } from "@prompt-cache/analysis";
import { createFileSystemLayer } from "@typescript/native/fs";
import { API } from "@typescript/native/sync";
import type { Program } from "@typescript/native/sync";
import { toPosixPath } from "./tsconfig.ts";
import type { Settings } from "./tsconfig.ts";

export interface TypeDiagnostic {
  code: number;
  message: string;
  /** The source text that it points at. */
  subject: string;
}

/**
 * Starts TypeScript's native compiler. Its client is bundled and its executable is a dependency of its own, since a
 * dependency on the `typescript` package would put a second `tsc` in the user's `node_modules/.bin`.
 */
export function startCompiler(): API {
  const manifest = createRequire(import.meta.url).resolve(
    `@typescript/typescript-${process.platform}-${process.arch}/package.json`,
  );
  return new API({
    tsserverPath: path.join(path.dirname(manifest), "lib", process.platform === "win32" ? "tsc.exe" : "tsc"),
  });
}

/** A program of the files `roots`, in which `texts` replace the files on disk. It is created on first use. */
export class LazyProgram {
  readonly #api: API;
  readonly #settings: Settings;
  readonly #roots: string[];
  readonly #texts: ReadonlyMap<string, string>;
  readonly #diagnostics = new Map<string, TypeDiagnostic[]>();
  #program: { compiled: Program; files: Set<string> } | undefined;

  constructor(api: API, settings: Settings, roots: string[], texts: ReadonlyMap<string, string>) {
    this.#api = api;
    this.#settings = settings;
    this.#roots = roots;
    this.#texts = texts;
  }

  /** The program, if it includes `file`. Without `allowJs` it includes no JavaScript. */
  #getProgramWith(file: string): Program | undefined {
    if (!this.#program) {
      // Declaration files may declare globals and modules that no import leads to.
      const ambient = [...this.#settings.files].filter((one) => /\.d\.[cm]?ts$/.test(one));
      const [compiled] = this.#api.createSnapshot({
        fileSystem: createFileSystemLayer([...this.#texts]),
        createPrograms: [{ rootFiles: [...this.#roots, ...ambient], compilerOptions: this.#settings.options }],
      }).operation.createdPrograms;
      this.#program = { compiled, files: new Set(compiled.getSourceFileNames()) };
    }
    return this.#program.files.has(toPosixPath(file)) ? this.#program.compiled : undefined;
  }

  getDiagnostics(file: string): TypeDiagnostic[] {
    return this.#diagnostics.getOrInsertComputed(file, () => {
      const program = this.#getProgramWith(file);
      if (!program) return [];
      const text = this.#texts.get(file) ?? readText(file);
      return [
        ...program.getSyntacticDiagnostics(file),
        ...program.getSemanticDiagnostics(file),
        ...(this.#settings.emitsDeclarations ? program.getDeclarationDiagnostics(file) : []),
      ].map(({ code, text: message, pos, end }) => ({ code, message, subject: text.slice(pos, end) }));
    });
  }

  /** The declaration file of `file`; undefined if one of its types cannot be written in one. */
  getDeclarationText(file: string): string | undefined {
    const output = this.#getProgramWith(file)?.getDeclarationEmit([file]);
    return output?.diagnostics.length ? undefined : (output?.outputFiles.values().next().value?.text ?? "");
  }
}
