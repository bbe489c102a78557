import path from "node:path";
import { containsEntry, getAncestorDirectories } from "@prompt-cache/analysis";
import { ModuleKind, ModuleResolutionKind } from "@typescript/native/sync";
import type { API, CompilerOptions } from "@typescript/native/sync";

const CONFIG_NAMES = ["tsconfig.json", "jsconfig.json"];

/** For a file that no tsconfig covers. They are strict, so that what passes here passes under most settings. */
const DEFAULT_OPTIONS = {
  strict: true,
  target: "es2023",
  module: "preserve",
  jsx: "preserve",
  allowJs: true,
  allowImportingTsExtensions: true,
};

/** Nothing is written. `composite` would require every file of a program to be one of its roots. */
const OVERRIDES = { noCheck: false, incremental: false, composite: false, skipLibCheck: true, removeComments: true };

/** The compiler settings under which some files are checked. */
export interface Settings {
  /** Absent where no tsconfig covers the files. */
  path?: string;
  options: CompilerOptions;
  files: ReadonlySet<string>;
  /** Whether the project itself emits declarations, so that their errors count. */
  emitsDeclarations: boolean;
}

export function toPosixPath(file: string): string {
  return file.replaceAll(path.sep, "/");
}

/** Expresses the module resolution options that TypeScript 7 removed through those that it has. */
function upgradeOptions({ baseUrl, ...options }: CompilerOptions & { baseUrl?: string }): CompilerOptions {
  const isLegacy = (options.moduleResolution ?? ModuleResolutionKind.Bundler) < ModuleResolutionKind.Node16;
  const resolution = isLegacy && { module: ModuleKind.Preserve, moduleResolution: ModuleResolutionKind.Bundler };
  if (baseUrl === undefined) return { ...options, ...resolution };
  const paths = Object.entries({ "*": ["*"], ...options.paths }).map(([pattern, targets]) => [
    pattern,
    targets.map((target) => toPosixPath(path.resolve(baseUrl, target))),
  ]);
  return { ...options, ...resolution, paths: Object.fromEntries(paths) };
}

/** Finds and caches the compiler settings of files. */
export class SettingsReader {
  readonly #api: API;
  readonly #byConfig = new Map<string, Settings[]>();
  #fallback: Settings | undefined;

  constructor(api: API) {
    this.#api = api;
  }

  /** The settings of the tsconfig at `configPath`, followed by those of the projects that it references. */
  #read(configPath: string): Settings[] {
    const cached = this.#byConfig.get(configPath);
    if (cached) return cached;
    // References can form a cycle.
    this.#byConfig.set(configPath, []);
    const { options, fileNames, projectReferences = [] } = this.#api.parseConfigFile(configPath);
    const emitsDeclarations = Boolean(options.declaration ?? options.composite);
    const referencedPaths = projectReferences
      .map((reference) => (reference.path.endsWith(".json") ? reference.path : `${reference.path}/tsconfig.json`))
      .filter((one) => containsEntry(path.dirname(one), path.basename(one)));
    const settings = [
      {
        path: configPath,
        options: { ...upgradeOptions(options), ...OVERRIDES, declaration: emitsDeclarations },
        files: new Set<string>(fileNames),
        emitsDeclarations,
      },
      ...referencedPaths.flatMap((one) => this.#read(one)),
    ];
    this.#byConfig.set(configPath, settings);
    return settings;
  }

  /** The settings of the nearest tsconfig, or of the one among its references that lists `file`. */
  getSettings(file: string): Settings {
    const configPath = getAncestorDirectories(path.dirname(file))
      .flatMap((directory) =>
        CONFIG_NAMES.filter((name) => containsEntry(directory, name)).map((name) => path.join(directory, name)),
      )
      .next().value;
    const candidates = configPath ? this.#read(configPath) : [];
    return candidates.find(({ files }) => files.has(toPosixPath(file))) ?? candidates[0] ?? this.#getFallback(file);
  }

  #getFallback(file: string): Settings {
    const config = { compilerOptions: { ...DEFAULT_OPTIONS, ...OVERRIDES }, files: [file] };
    return (this.#fallback ??= {
      options: this.#api.parseJsonConfigFileContent(config, { configDirectory: path.dirname(file) }).options,
      files: new Set(),
      emitsDeclarations: false,
    });
  }
}
