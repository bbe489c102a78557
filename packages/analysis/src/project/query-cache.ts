/** How a query that may depend on itself is solved: by iteration from `initial`, until `join` adds nothing. */
export interface Lattice<Value> {
  initial: Value;
  /** The least upper bound, which must be `previous` itself if `next` adds nothing to it. */
  join(previous: Value, next: Value): Value;
}

/** A large cycle is iterated only this often, which finds what goes round it once. */
const MIN_ITERATIONS = 2;
/** A smaller one is iterated to its fixed point, within this many computations. */
const MAX_CYCLE_COMPUTATIONS = 500;

/** One memoized result. */
interface Cell {
  compute(): unknown;
  /** It is read from outside, so only reading it again can verify it. */
  isInput: boolean;
  /** For an input, the data from which another process can read it again. */
  descriptor?: unknown;
  lattice?: Lattice<unknown>;
  value?: unknown;
  /** The cells that it was computed from, each with the value that it had then. */
  inputs?: Map<Cell, unknown>;
  /** The revision in which `value` was last verified. */
  verifiedRevision?: number;
  /** Its index in `#unfinished`, while its cycle is being solved. */
  stackIndex?: number;
  /** The revision in which `value` is an approximation from an earlier iteration. */
  seededRevision?: number;
}

/** A query that is being computed. */
interface Activation {
  inputs: Map<Cell, unknown>;
  /** The lowest `stackIndex` that it read, directly or not, as in Tarjan's algorithm. */
  lowLink: number;
  /** Whether its value, or one that it read in the same cycle, grew in this iteration. */
  hasGrown: boolean;
}

/**
 * Keeps results for as long as their inputs stay the same, so that an edit to one file does not make a long-lived
 * process analyse the others again. A query may read changing data only through `readInput` and `memoizeQuery`.
 */
export class QueryCache {
  #inputCells = new Map<string, Cell>();
  #queryCells = new WeakMap<object, Map<unknown, Cell>>();
  #revision = 0;
  #active: Activation | undefined;
  /** The cells that are being computed, or that read one which is. */
  readonly #unfinished: Cell[] = [];
  #depth = 0;
  #computationCount = 0;

  /** The number of queries that are being computed inside one another. */
  get depth(): number {
    return this.#depth;
  }

  /** The number of queries that were computed for the outermost one. */
  get computationCount(): number {
    return this.#computationCount;
  }

  /** From now on, any input may have changed. */
  startRevision(): void {
    this.#revision++;
  }

  clear(): void {
    this.#inputCells = new Map();
    this.#queryCells = new WeakMap();
  }

  /** A fact from outside, which is read once a revision. It has changed if `read` gives another value or object. */
  readInput<Result>(key: string, read: () => Result, descriptor?: unknown): Result {
    let cell = this.#inputCells.get(key);
    if (!cell) this.#inputCells.set(key, (cell = { compute: read, isInput: true, descriptor }));
    return this.#read(cell) as Result;
  }

  /** The result of the query `queryKey` on `subject`. It is released together with the subject. */
  memoizeQuery<Result>(subject: object, queryKey: unknown, compute: () => Result, lattice?: Lattice<Result>): Result {
    let cells = this.#queryCells.get(subject);
    if (!cells) this.#queryCells.set(subject, (cells = new Map<unknown, Cell>()));
    let cell = cells.get(queryKey);
    if (!cell) cells.set(queryKey, (cell = { compute, isInput: false, lattice }));
    return this.#read(cell) as Result;
  }

  /** Runs `compute` outside any query, and returns the descriptor of each input that it read, directly or not. */
  recordInputs<Result>(compute: () => Result): { result: Result; descriptors: unknown[] } {
    const inputs = new Map<Cell, unknown>();
    this.#active = { inputs, lowLink: Infinity, hasGrown: false };
    try {
      const result = compute();
      const cells = new Set(inputs.keys());
      // The members of a cycle share one map.
      const visited = new Set<Cell["inputs"]>();
      for (const cell of cells) {
        if (!cell.inputs || visited.has(cell.inputs)) continue;
        visited.add(cell.inputs);
        for (const input of cell.inputs.keys()) cells.add(input);
      }
      return { result, descriptors: [...cells].filter(({ isInput }) => isInput).map(({ descriptor }) => descriptor) };
    } finally {
      this.#active = undefined;
    }
  }

  #read(cell: Cell): unknown {
    this.#update(cell);
    this.#active?.inputs.set(cell, cell.value);
    return cell.value;
  }

  #update(cell: Cell): void {
    if (cell.verifiedRevision === this.#revision) return;
    if (cell.stackIndex !== undefined) {
      if (this.#active) this.#active.lowLink = Math.min(this.#active.lowLink, cell.stackIndex);
    } else if (this.#hasSameInputs(cell)) cell.verifiedRevision = this.#revision;
    // Verifying an input can compute this cell, if an edit made the two a cycle.
    else if (cell.verifiedRevision === this.#revision || cell.stackIndex !== undefined) this.#update(cell);
    else this.#solve(cell);
  }

  /** In the order of first use, so that an input is verified only if it would still be needed. */
  #hasSameInputs({ inputs }: Cell): boolean {
    if (!inputs) return false;
    for (const [input, value] of inputs) {
      this.#update(input);
      if (input.value !== value || input.stackIndex !== undefined) return false;
    }
    return true;
  }

  /** Computes `cell`, and repeats that while it is the head of a cycle whose values still grow. */
  #solve(cell: Cell): void {
    const stackIndex = this.#unfinished.length;
    for (let iteration = 1; ; iteration++) {
      const { lowLink, hasGrown } = this.#compute(cell);
      if (lowLink < stackIndex && this.#active) {
        this.#active.lowLink = Math.min(this.#active.lowLink, lowLink);
        this.#active.hasGrown ||= hasGrown;
        return;
      }
      const cycle = this.#popUnfinished(stackIndex);
      const mayIterate = iteration < MIN_ITERATIONS || iteration * cycle.length < MAX_CYCLE_COMPUTATIONS;
      if (lowLink === stackIndex && hasGrown && mayIterate) {
        // Their inputs form a cycle, and the next iteration may not reach each of them to replace those.
        for (const member of cycle) member.inputs = undefined;
        continue;
      }
      if (lowLink === stackIndex) shareExternalInputs(cycle);
      for (const member of cycle) member.verifiedRevision = this.#revision;
      return;
    }
  }

  #compute(cell: Cell): Activation {
    const outer = this.#active;
    const activation: Activation = { inputs: new Map(), lowLink: Infinity, hasGrown: false };
    this.#active = activation;
    const stackIndex = (cell.stackIndex = this.#unfinished.push(cell) - 1);
    const { lattice } = cell;
    if (lattice && cell.seededRevision !== this.#revision) cell.value = lattice.initial;
    cell.seededRevision = this.#revision;
    cell.inputs = undefined;
    this.#computationCount = this.#depth === 0 ? 1 : this.#computationCount + 1;
    this.#depth++;
    try {
      const computed = cell.compute();
      const value = lattice ? lattice.join(cell.value, computed) : computed;
      if (lattice && value !== cell.value) activation.hasGrown = true;
      cell.value = value;
    } catch (error) {
      for (const member of this.#popUnfinished(stackIndex)) member.inputs = undefined;
      throw error;
    } finally {
      this.#depth--;
      this.#active = outer;
    }
    if (!cell.isInput) cell.inputs = activation.inputs;
    return activation;
  }

  #popUnfinished(stackIndex: number): Cell[] {
    const cells = this.#unfinished.splice(stackIndex);
    for (const cell of cells) cell.stackIndex = undefined;
    return cells;
  }
}

/** The members of a cycle are valid together, for as long as what any of them read from outside it is. */
function shareExternalInputs(cycle: Cell[]): void {
  const inputs = new Map(cycle.flatMap((member) => [...(member.inputs ?? [])]));
  for (const member of cycle) {
    inputs.delete(member);
    member.inputs = inputs;
  }
}
