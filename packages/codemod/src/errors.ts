import { VerificationError } from "./verify/verify-rewrite.ts";

/** Runs a step of one file's migration, so that a defect in the codemod fails only that file. */
export function catchFileFailure<Result>(operation: () => Result): Result | { failure: string } {
  try {
    return operation();
  } catch (error) {
    if (process.env.PROMPT_CACHE_DEBUG) throw error;
    if (error instanceof VerificationError) return { failure: `the edit failed verification: ${error.message}` };
    return { failure: `the codemod failed (${String(error)})` };
  }
}
