import { MAX_CANDIDATE_FILES } from "../module-graph/candidate-files.ts";

/** Queries inside one another. Deeper ones would overflow the call stack. */
export const MAX_QUERY_DEPTH = 200;

/** Files that declare a method of one name. With more, a call on an unresolved receiver is unknown. */
export const MAX_IMPLEMENTATION_FILES = 3;

/** Callers between a function and the code that shows when it runs. */
export const MAX_CALLER_DEPTH = 3;

export const TOO_MANY_CALLERS = `a function has callers in more than ${MAX_CANDIDATE_FILES} files`;

/** Queries computed for the sinks of one file. It bounds the time that a file can take to a few seconds. */
export const MAX_COMPUTATIONS = 40_000;
