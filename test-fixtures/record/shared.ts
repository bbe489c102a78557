export type Fault = "tool" | "system" | "history";

export const baseURL = process.env.STUB_URL as string;
export const apiKey = "fake-key-0123";

/** Runs a conversation of four turns for each fault. */
export async function runConversations(converse: (fault: Fault, questions: string[]) => Promise<void>): Promise<void> {
  for (const fault of ["tool", "system", "history"] as const) {
    await converse(
      fault,
      [1, 2, 3, 4].map((turn) => `${fault} question ${turn}`),
    );
  }
}

interface Erased {
  /** A compiler removes these lines, so that a line number is right only if the source map is applied. */
  first: string;
  second: string;
}

let stockCount = 100;

export function describeSearch(fault: Fault): string {
  if (fault === "tool") stockCount--;
  return `Searches the ${stockCount} items in stock.`; // cause: tools
}

export function buildInstructions(fault: Fault): string {
  return `You answer questions for a hardware store.
    ${"Quote the price with every item. ".repeat(400)}
    Reference: ${fault === "system" ? Math.random() : "none" /* cause: system */}
    Be brief.`;
}
