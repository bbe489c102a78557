export type Provider = "anthropic" | "openai" | "google" | "bedrock";

/** Which argument of a helper holds each part of a tool; `config` is an object with any of the parts as fields. */
export type ArgumentIndexes = Partial<Record<"config" | "name" | "description" | "schema" | "handler", number>>;

/** How source code names the type of a definition. A dotted name starts at the package's default export. */
export interface ToolType {
  from: string;
  name: string;
  /** The type that also covers the provider's built-in tools, where that is another. */
  union?: string;
  /** The type of all of a request's tools, where they are a record. */
  record?: string;
  /** The field whose JSON Schema needs its literal types. */
  schemaKey?: string;
}

/** What the analysis knows about one library, as data. Each file of `libraries/` holds one. */
export interface SdkModel {
  /** The packages that export its helpers and types. */
  packages: RegExp;
  /**
   * Whether it is established that its helpers are pure and that its requests only read their arguments, apart from
   * `rewrites`. The codemod treats any other library as unknown code.
   */
  isAudited?: boolean;
  provider?: Provider;
  /** Imported functions and classes that make a tool, as `name` or `Namespace.name`. */
  helpers?: Record<string, ArgumentIndexes>;
  /** Types of a definition, and classes that a tool extends. */
  types?: string[];
  /** Imported functions and classes that take a request, with the keys that lead from it to the tools. */
  functions?: Record<string, string[]>;
  /** Likewise for the end of a method's path, which is recognised on any object. */
  methods?: Record<string, string[]>;
  /** Likewise for a method whose name is too common for that. It is recognised only in a file that imports the library. */
  clientMethods?: Record<string, string[]>;
  /** The index of the request among the arguments of one of those functions or methods, where it is not 0. */
  optionsIndexes?: Record<string, number>;
  /** Whether tools are a record keyed by name, not an array. */
  keyedByName?: boolean;
  /** The package and major version from which a request takes a `toolOrder`. */
  toolOrderSince?: [dependency: string, major: number];
  /** The field of a definition that it rewrites in place as it sends it, always to the same bytes. */
  rewrites?: string;
  /** Imported functions that only wrap a schema. */
  schemaAdapters?: string[];
  /** The type that the codemod gives a definition, and the one for a request made through `beta`. */
  toolType?: ToolType;
  betaToolType?: ToolType;
}
