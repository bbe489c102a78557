// Also exported on its own, so that `check` does not load the rest of this package.

export function formatCount(count: number): string {
  // `toLocaleString` would load the locale data, a cost that a one-file `check` notices.
  return String(Math.round(count)).replace(/\B(?=(?:\d{3}){1,7}$)/g, ",");
}

export function plural(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

export function sum(numbers: readonly number[]): number {
  return numbers.reduce((total, value) => total + value, 0);
}
