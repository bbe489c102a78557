import { defineConfig } from "vitest/config";

function project(name: string, include: string, globalSetup?: string) {
  return { extends: true as const, test: { name, include: [include], globalSetup } };
}

export default defineConfig({
  test: {
    env: { PROMPT_CACHE_DEBUG: "1" },
    testTimeout: 120_000,
    chaiConfig: { truncateThreshold: 400 },
    hookTimeout: 120_000,
    projects: [
      project("source", "packages/*/test/**/*.test.ts"),
      project("built", "test/built/*.test.ts", "test/built/setup.ts"),
      project("installed", "test/installed/*.test.ts", "test/installed/setup.ts"),
    ],
  },
});
