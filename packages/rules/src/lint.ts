import { FileModel, mayContainPrompts, mayContainTools, ProjectError } from "@prompt-cache/analysis";
import type { InventoryItem, Project, SearchableText, SourceFile } from "@prompt-cache/analysis";
import { getNodeLocation } from "./notice.ts";
import type { Notice } from "./notice.ts";
import type { Finding, Rule } from "./rule.ts";

export interface LintOptions {
  /** Whether to skip parsing a file that cannot have findings. Defaults to true, and does not affect the findings. */
  prefilter?: boolean;
  /** The host's typescript-estree AST of the text, which saves a parse. */
  tree?: object;
}

/** The lint of one file. Every host gets its findings here, and all rules share one prefilter pass and one model. */
export class FileLint {
  readonly project: Project;
  readonly #path: string;
  readonly #searchable: SearchableText;
  readonly #options: LintOptions;
  #mayContainTools: boolean | undefined;
  #parsed: { source: SourceFile | undefined } | undefined;
  #hasProjectError = false;
  #failureReason: string | undefined;

  constructor(project: Project, path: string, text: string, options: LintOptions = {}) {
    this.project = project;
    this.#path = path;
    this.#searchable = project.getSearchableText(path, text);
    this.#options = options;
  }

  get text(): string {
    return this.#searchable.text;
  }

  /** The parsed file, or undefined if it cannot be analysed. `project.skipped` then has the reason. */
  get source(): SourceFile | undefined {
    return (this.#parsed ??= { source: this.#parse() }).source;
  }

  /** The limits that the analysis has reached so far, and its failure if it threw. */
  get notices(): Notice[] {
    const source = this.#parsed?.source;
    const limits = source ? this.#catchFailure(() => FileModel.of(this.project, source).limits) : [];
    const notices = limits.map(({ node, reason }): Notice => ({ kind: "limit", ...getNodeLocation(node), reason }));
    const reason = this.#failureReason;
    return reason === undefined ? notices : [{ kind: "skipped", filePath: this.#path, reason }, ...notices];
  }

  /** Throws a ProjectError if the project's configuration is invalid, on the first call only. */
  getFindings(rule: Rule, options?: object): Finding[] {
    return this.#queryModel(
      () => this.passesPrefilter(rule),
      (model) => rule.check(model, { ...rule.options?.defaults, ...options }),
    );
  }

  /** Maps the file's inventory. Its items have lazy fields, so `mapItem` runs under the same error handling as a rule. */
  mapInventory<Result>(mapItem: (item: InventoryItem) => Result): Result[] {
    return this.#queryModel(
      () => this.passesPrefilter({}) || mayContainPrompts(this.#searchable, this.project.config),
      (model) => model.inventory.map(mapItem),
    );
  }

  /** False only if `rule` can have no finding in this file. */
  passesPrefilter(rule: Pick<Rule, "prefilter">): boolean {
    if (this.#options.prefilter === false) return true;
    if (rule.prefilter) return rule.prefilter(this.#searchable, this.project, this.#path);
    return (this.#mayContainTools ??= mayContainTools(this.#searchable, this.project.config));
  }

  #queryModel<Result>(prefilter: () => boolean, query: (model: FileModel) => Result[]): Result[] {
    return this.#catchFailure(() => {
      if (!prefilter() || this.project.isIgnored(this.#path) || !this.source) return [];
      return query(FileModel.of(this.project, this.source));
    });
  }

  /** An exception in `query` loses only that query's results, and becomes a notice. */
  #catchFailure<Result>(query: () => Result[]): Result[] {
    try {
      return this.#hasProjectError ? [] : query();
    } catch (error) {
      this.#hasProjectError = error instanceof ProjectError;
      if (this.#hasProjectError || process.env.PROMPT_CACHE_DEBUG) throw error;
      this.#failureReason = `the analysis failed (${String(error)})`;
      return [];
    }
  }

  #parse(): SourceFile | undefined {
    this.project.trim();
    this.project.setText(this.#path, this.#searchable.text, this.#options.tree);
    const source = this.project.getSourceFile(this.#path);
    return this.project.skipped.has(this.#path) ? undefined : source;
  }
}
