import type Anthropic from "@anthropic-ai/sdk";

export const CATALOGUE: readonly Anthropic.Tool[] = Object.freeze([
  { name: "water", description: "Water a bed.", input_schema: { type: "object" } },
  { name: "Prune", description: "Prune a shrub.", input_schema: { type: "object" } },
  { name: "mulch", description: "Mulch a bed.", input_schema: { type: "object" } },
]);
