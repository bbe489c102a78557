import { contains, isClass, isFunction } from "../ast/nodes.ts";
import type { Node } from "../ast/nodes.ts";
import type { SourceFile } from "../ast/source-file.ts";
import { getSourceFile } from "../ast/source-file.ts";
import type { Project } from "../project/project.ts";
import { UNKNOWN } from "./values.ts";
import type { Thunk, Value } from "./values.ts";

/** Beyond any of these limits a value is unknown. */
export const LIMITS = {
  /** Expressions evaluated for one query of a pinned list or a fingerprint. */
  steps: 100_000,
  /** Expressions evaluated for the target of one mutation. */
  stepsPerMutation: 10_000,
  /** Depth of nested evaluations. */
  nesting: 250,
  /** Depth of nested calls. */
  calls: 16,
  /** Functions whose callers are searched for in one query. */
  callerSearches: 8,
  /** Depth of parameters through which a list is traced to callers. */
  parameterDepth: 3,
  /** Statements that add to one collection. The entries that later ones add are unknown. */
  insertions: 300,
};

/** How far evaluation crosses functions. Under `no-callers`, a parameter without a known argument is unknown. */
export type AnalysisScope = "project" | "no-callers";

/** The state that the contexts of one query share. */
interface Budget {
  steps: number;
  limit: number;
  nesting: number;
  searched: Set<Node>;
  exhausted: boolean;
  contextsByScope: Map<AnalysisScope, EvaluationContext>;
}

/** The caches and the step budget of one evaluation. */
export class EvaluationContext {
  readonly project: Project;
  readonly scope: AnalysisScope;
  readonly #modules = new Map<SourceFile, Frame>();
  readonly #budget: Budget;
  #parameterDepth = 0;

  constructor(project: Project, scope: AnalysisScope = "project", budget?: Budget) {
    this.project = project;
    this.scope = scope;
    this.#budget = budget ?? {
      steps: 0,
      limit: LIMITS.steps,
      nesting: 0,
      searched: new Set(),
      exhausted: false,
      contextsByScope: new Map(),
    };
    this.#budget.contextsByScope.set(scope, this);
  }

  /** The context for `scope`. It has its own caches, and shares this budget. */
  withScope(scope: AnalysisScope): EvaluationContext {
    return this.#budget.contextsByScope.get(scope) ?? new EvaluationContext(this.project, scope, this.#budget);
  }

  /** Resets the step count and the searched functions, and sets the step limit to `limit`. Memoized values are kept. */
  resetBudget(limit = this.#budget.limit): void {
    Object.assign(this.#budget, { steps: 0, limit, searched: new Set() });
  }

  /** Adds `steps` to the step count, and returns whether the budget still holds. */
  consumeSteps(steps = 1): boolean {
    const budget = this.#budget;
    budget.steps += steps;
    const isWithinBudget = budget.steps <= budget.limit && budget.nesting <= LIMITS.nesting;
    budget.exhausted ||= !isWithinBudget;
    return isWithinBudget;
  }

  /** Records that a limit other than the step limit was reached. */
  markIncomplete(): void {
    this.#budget.exhausted = true;
  }

  /** Whether the callers of `fn` may be searched for. A true result counts towards `LIMITS.callerSearches`. */
  maySearch(fn: Node): boolean {
    const { searched } = this.#budget;
    return (
      this.scope !== "no-callers" &&
      (searched.has(fn) || (searched.size < LIMITS.callerSearches && searched.add(fn).size > 0))
    );
  }

  /** Runs one level of a recursive evaluation, within the limits. */
  nested(compute: () => Value): Value {
    if (!this.consumeSteps()) return UNKNOWN;
    this.#budget.nesting++;
    const value = compute();
    this.#budget.nesting--;
    return value;
  }

  /** Runs `compute`, one parameter deeper if `isOverCallers`. Returns undefined beyond `LIMITS.parameterDepth`. */
  throughCallers<Result>(isOverCallers: boolean | undefined, compute: () => Result): Result | undefined {
    if (!isOverCallers) return compute();
    if (this.#parameterDepth === LIMITS.parameterDepth) return undefined;
    this.#parameterDepth++;
    const result = compute();
    this.#parameterDepth--;
    return result;
  }

  /** Whether a limit was reached, so that results may be incomplete. */
  get exhausted(): boolean {
    return this.#budget.exhausted;
  }

  getModuleFrame(file: SourceFile): Frame {
    let frame = this.#modules.get(file);
    if (!frame) this.#modules.set(file, (frame = { context: this, owner: file.program, memo: new Map() }));
    return frame;
  }

  /** The frame for code at `node` when nothing is known about how it was reached. */
  getFrameAt(node: Node): Frame {
    return getNestedFrame(this.getModuleFrame(getSourceFile(node)), node);
  }
}

/** One execution of a module, function, loop body or class body. */
export interface Frame {
  context: EvaluationContext;
  owner: Node;
  /** The frame of the code around `owner`. */
  parent?: Frame;
  /** A function's arguments, or a loop's element. Absent in an open frame, which stands for every execution. */
  args?: Thunk[];
  self?: Value;
  caller?: Frame;
  memo: Map<unknown, unknown>;
}

export function enterFrame(parent: Frame, owner: Node, call?: Pick<Frame, "args" | "self" | "caller">): Frame {
  return {
    context: parent.context,
    owner,
    parent,
    args: call?.args,
    self: call?.self,
    caller: call?.caller,
    memo: new Map(),
  };
}

export function memoizeInFrame<Result extends object>(frame: Frame, key: unknown, compute: () => Result): Result {
  let result = frame.memo.get(key) as Result | undefined;
  if (!result) frame.memo.set(key, (result = compute()));
  return result;
}

/** The ancestors of `node` below `top`, outermost first. */
export function getAncestorsBelow(top: Node, node: Node): Node[] {
  const path: Node[] = [];
  for (let current = node.parent; current && current !== top && node !== top; current = current.parent) {
    path.push(current);
  }
  return path.reverse();
}

export function openFrame(parent: Frame, owner: Node): Frame {
  return memoizeInFrame(parent, owner, () => enterFrame(parent, owner));
}

/** Opens a frame for each function and class between `frame` and `node`. */
export function getNestedFrame(frame: Frame, node: Node): Frame {
  return getAncestorsBelow(frame.owner, node)
    .filter((ancestor) => isFunction(ancestor) || isClass(ancestor))
    .reduce(openFrame, frame);
}

/** The frame, at or around `frame`, that holds the variables of `scope`. */
export function getDeclaringFrame(frame: Frame, scope: Node): Frame {
  while (frame.parent && !contains(frame.owner, scope)) frame = frame.parent;
  return frame;
}

/** Whether `frame` runs while its module loads, rather than once for each call. */
export function runsAtStartup(frame: Frame): boolean {
  for (let current: Frame | undefined = frame; current; current = current.caller ?? current.parent) {
    if (!current.args && current.parent) return false;
  }
  return true;
}
