import { findDependents } from "@prompt-cache/analysis";
import type { API } from "@typescript/native/sync";
import { catchFileFailure } from "../errors.ts";
import type { TypeOptions } from "../moves/constant-type.ts";
import type { MigrationPlan } from "../plan.ts";
import { rewriteFile } from "../rewrite.ts";
import type { Rewrite, RewriteOptions } from "../rewrite.ts";
import { LazyProgram, startCompiler } from "./compiler.ts";
import { findNewError, getMissingModules } from "./diagnostics.ts";
import { SettingsReader } from "./tsconfig.ts";
import type { Settings } from "./tsconfig.ts";
import { isTypeSafeRewrite } from "./type-safety.ts";

/** The largest part of a plan that adds no type error. */
export interface CheckedRewrite {
  /** Absent if every attempt gained an error. */
  rewrite?: Rewrite;
  /** The error of the first, complete attempt, if a smaller one was chosen. */
  error?: string;
  /** Why the check may have missed something. */
  caveat?: string;
  /** Why no attempt could be made. */
  failure?: string;
}

const TYPINGS: TypeOptions[] = [
  {},
  { fallback: "const" },
  { namesTypes: false, fallback: "tags" },
  { namesTypes: false, fallback: "const" },
];
const REWRITE_VARIANTS = [true, false].flatMap((whole) => [
  { whole },
  ...TYPINGS.map((typing) => ({ ...typing, whole, jsDoc: true })),
]);

/**
 * Successively smaller rewrites: other types for the constants, parts instead of whole tools, then only tools or only
 * lists.
 */
function* generateAttempts(plan: MigrationPlan, options: RewriteOptions): Generator<Rewrite, undefined> {
  const seen = new Set([plan.model.file.text]);
  for (const scope of [plan, { ...plan, orderings: [] }, { ...plan, tools: [] }]) {
    for (const variant of REWRITE_VARIANTS) {
      const attempt = rewriteFile(scope, { ...options, ...variant });
      if (!seen.has(attempt.text)) yield attempt;
      seen.add(attempt.text);
    }
  }
}

const getFilePath = ({ model }: MigrationPlan): string => model.file.path;

function describeCaveat(settings: Settings, missing: string[]): string | undefined {
  const shown = missing.slice(0, 3).join(", ") + (missing.length > 3 ? ` and ${missing.length - 3} more` : "");
  if (missing.length > 0) return `the types of ${shown} are not installed`;
  return settings.path ? undefined : "there is no tsconfig.json, so strict defaults were used";
}

/** Whether a rewrite of `plan` has a literal whose type only the compiler can name. */
function needsContextualTypes(plan: MigrationPlan, { options }: Settings): boolean {
  const jsDoc = options.checkJs === true || plan.model.file.text.includes("@ts-check");
  let isNeeded = false;
  catchFileFailure(() => rewriteFile(plan, { jsDoc, expectedType: () => void (isNeeded = true) }));
  return isNeeded;
}

/** The remaining attempts for one file. */
interface Trial {
  plan: MigrationPlan;
  file: string;
  attempts: Generator<Rewrite, undefined>;
  firstError?: string;
}

/** Finds, for each plan, the largest rewrite with which neither its file nor any importer gains a type error. */
class RewriteSearch {
  readonly results = new Map<MigrationPlan, CheckedRewrite>();
  readonly settings: SettingsReader;
  readonly #api: API;
  readonly #originalTexts: ReadonlyMap<string, string>;
  readonly #acceptedTexts = new Map<string, string>();

  constructor(api: API, originalTexts: ReadonlyMap<string, string>) {
    this.#api = api;
    this.settings = new SettingsReader(api);
    this.#originalTexts = originalTexts;
  }

  /** The files of one tsconfig are tried together, so that each round creates one program. */
  async run(settings: Settings, plans: MigrationPlan[], onFile: () => void): Promise<void> {
    const contextualFiles = new Map(
      plans.filter((plan) => needsContextualTypes(plan, settings)).map(({ model: { file } }) => [file.path, file.text]),
    );
    const getQuery =
      contextualFiles.size > 0
        ? (await import("./contextual-types.ts")).createContextualTypeQueries(settings.path, contextualFiles)
        : undefined;
    const original = new LazyProgram(this.#api, settings, plans.map(getFilePath), this.#originalTexts);
    let pending = plans.map((plan): Trial => {
      const file = getFilePath(plan);
      const expectedType = contextualFiles.has(file) ? getQuery?.(file) : undefined;
      return { plan, file, attempts: generateAttempts(plan, { expectedType }) };
    });
    while (pending.length > 0) pending = this.#runRound(settings, original, pending, onFile);
  }

  /** The first error that each of `files` gains from the changed `texts` that it imports. */
  #findNewErrors(files: Set<string>, texts: ReadonlyMap<string, string>): Map<string, string | undefined> {
    const errors = new Map<string, string | undefined>();
    for (const [settings, roots] of Map.groupBy(files, (file) => this.settings.getSettings(file))) {
      const before = new LazyProgram(this.#api, settings, roots, this.#originalTexts);
      const after = new LazyProgram(this.#api, settings, roots, texts);
      for (const file of roots) errors.set(file, findNewError(before, after, file));
    }
    return errors;
  }

  /** Returns a file's next attempt. If there is none, it records the file's result. */
  #takeNextAttempt({ plan, attempts, firstError }: Trial): Rewrite | undefined {
    const next = catchFileFailure(() => attempts.next().value) ?? { error: firstError };
    if ("text" in next) return next;
    this.results.set(plan, next);
    return undefined;
  }

  /** Tries each file's next attempt, and returns the files whose attempt gained an error. */
  #runRound(settings: Settings, original: LazyProgram, trials: Trial[], onFile: () => void): Trial[] {
    const round = trials.flatMap((trial) => {
      const attempt = this.#takeNextAttempt(trial);
      return attempt ? { ...trial, attempt } : [];
    });
    const attemptTexts = round.map(({ file, attempt }) => [file, attempt.text] as const);
    const texts = new Map([...this.#originalTexts, ...this.#acceptedTexts, ...attemptTexts]);
    const changed = new LazyProgram(
      this.#api,
      settings,
      round.map(({ file }) => file),
      texts,
    );
    const ownErrors = new Map<string, string | undefined>();
    for (const { file } of round) {
      onFile();
      ownErrors.set(file, findNewError(original, changed, file));
    }

    const findAffectedImporters = ({ plan, file, attempt }: (typeof round)[number]): string[] => {
      const { project } = plan.model;
      if (ownErrors.get(file) || isTypeSafeRewrite(plan.model, attempt)) return [];
      const importers = [...findDependents(project, file)].filter(
        (other) => !ownErrors.has(other) || ownErrors.get(other),
      );
      if (importers.length === 0) return [];
      const declarations = changed.getDeclarationText(file);
      return declarations !== undefined && declarations === original.getDeclarationText(file) ? [] : importers;
    };
    const checked = round.map((trial) => ({ ...trial, importers: findAffectedImporters(trial) }));
    const importerErrors = this.#findNewErrors(new Set(checked.flatMap(({ importers }) => importers)), texts);

    return checked.flatMap(({ attempt, importers, ...trial }) => {
      const { plan, file, firstError } = trial;
      const importer = importers.find((other) => importerErrors.get(other));
      const error =
        ownErrors.get(file) ??
        (importer && `${importerErrors.get(importer)} (in ${plan.model.project.getRelativePath(importer)})`);
      if (error) return { ...trial, firstError: firstError ?? error };
      this.#acceptedTexts.set(file, attempt.text);
      const caveat = describeCaveat(settings, getMissingModules(changed.getDiagnostics(file)));
      this.results.set(plan, { rewrite: attempt, error: firstError, caveat });
      return [];
    });
  }
}

/** `currentTexts` holds the files whose text differs from that on disk. */
export async function findTypeSafeRewrites(
  plans: MigrationPlan[],
  currentTexts: ReadonlyMap<string, string>,
  onProgress?: (doneCount: number) => void,
): Promise<Map<MigrationPlan, CheckedRewrite>> {
  const planTexts = plans.map(({ model: { file } }) => [file.path, file.text] as const);
  using api = startCompiler();
  const search = new RewriteSearch(api, new Map([...currentTexts, ...planTexts]));
  let doneCount = 0;
  for (const [settings, group] of Map.groupBy(plans, (plan) => search.settings.getSettings(getFilePath(plan)))) {
    try {
      await search.run(settings, group, () => onProgress?.(Math.min(doneCount++, plans.length)));
    } catch (error) {
      if (process.env.PROMPT_CACHE_DEBUG) throw error;
      const failure = `its types could not be checked (${(error as Error).message})`;
      for (const plan of group) if (!search.results.has(plan)) search.results.set(plan, { failure });
    }
  }
  return search.results;
}
