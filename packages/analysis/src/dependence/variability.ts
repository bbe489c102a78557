/** What a value changes with, from least to most often. `unknown` is never reported, and is above only what is free. */
export const VARIABILITIES = ["constant", "deployment", "unknown", "process", "conversation", "turn"] as const;

export type Variability = (typeof VARIABILITIES)[number];

export function isAtLeast(variability: Variability, bound: Variability): boolean {
  return VARIABILITIES.indexOf(variability) >= VARIABILITIES.indexOf(bound);
}

export function joinVariabilities(variabilities: Variability[]): Variability {
  return variabilities.reduce((joined, next) => (isAtLeast(joined, next) ? joined : next), "constant");
}
