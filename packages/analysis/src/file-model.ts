import type { SourceFile } from "./ast/source-file.ts";
import { analyzeBreakpoints, analyzeHistories, analyzePrompts, analyzeTools } from "./checks/analyze-file.ts";
import type { Analyzer } from "./checks/analyze-file.ts";
import type { LimitNotice, ViolationKind, ViolationOfKind } from "./checks/violation.ts";
import { createInventory } from "./diagnostics/inventory.ts";
import type { InventoryItem } from "./diagnostics/inventory.ts";
import { locateViolations } from "./diagnostics/report-location.ts";
import type { LocatedViolation } from "./diagnostics/report-location.ts";
import { getDefinitions } from "./models/definition-index.ts";
import type { Definition } from "./models/definitions.ts";
import { findRequests } from "./models/requests.ts";
import type { Request } from "./models/requests.ts";
import type { Project } from "./project/project.ts";

const ANALYZERS: Partial<Record<ViolationKind, Analyzer[]>> = {
  "volatile-prefix": [analyzePrompts],
  "changing-prompt": [analyzePrompts],
  unordered: [analyzeTools, analyzePrompts],
  marker: [analyzeBreakpoints],
  history: [analyzeHistories],
};

/** What the analysis knows about one file. Each part is computed when it is first read. */
export class FileModel {
  readonly project: Project;
  readonly file: SourceFile;
  readonly #located = new Map<Analyzer, LocatedViolation[]>();

  private constructor(project: Project, file: SourceFile) {
    this.project = project;
    this.file = file;
  }

  /** The model of a file in the project's current snapshot. */
  static of(project: Project, file: SourceFile): FileModel {
    return project.memoizeWithoutInputs(file, () => new FileModel(project, file));
  }

  get definitions(): Definition[] {
    return getDefinitions(this.file, this.project);
  }

  get requests(): Request[] {
    return findRequests(this.file);
  }

  /** The violations of one kind that belong in this file's findings. */
  getViolations<Kind extends ViolationKind>(kind: Kind): LocatedViolation<ViolationOfKind<Kind>>[] {
    const violations = (ANALYZERS[kind] ?? [analyzeTools])
      .flatMap((analyze) => this.#locate(analyze))
      .filter((violation): violation is LocatedViolation<ViolationOfKind<Kind>> => violation.kind === kind);
    // A list can be in a description and in a system prompt.
    return violations.filter(
      ({ at }, index) => kind !== "unordered" || violations.findIndex((other) => other.at === at) === index,
    );
  }

  get inventory(): InventoryItem[] {
    return createInventory(this.file, this.project);
  }

  /** The limits that the rules which have run so far reached. */
  get limits(): LimitNotice[] {
    return [...this.#located.keys()].flatMap((analyze) => analyze(this.file, this.project).limits);
  }

  #locate(analyze: Analyzer): LocatedViolation[] {
    const located = this.#located.get(analyze) ?? locateViolations(this.file, this.project, analyze);
    this.#located.set(analyze, located);
    return located;
  }
}
