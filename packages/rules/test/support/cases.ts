import { expect, test } from "vitest";
import { analyzeDirectory } from "./analyze.ts";
import type { ProjectAnalysis } from "./analyze.ts";
import { addImplicitImports } from "./implicit-imports.ts";
import { lintDirectory } from "./lint.ts";
import type { Reported } from "./lint.ts";
import { expectInvariantFindings } from "./metamorphic.ts";
import { createProject } from "./project.ts";
import type { Files } from "./project.ts";
import { getApplicableTransformations } from "./refactoring-limits.ts";

/** A project, or the text of its `agent.ts`. */
export type Case = string | Files;

const FINDING_MARKER = / \/\/ <- (\S+)$/gm;
const FIX_DIRECTIVE = /^.*\n( *)\/\/ repaired:(.*)$/gm;
const NO_SINK_DIRECTIVE = "// no sink";
const DIRECTIVES = /\/\/ (?:repaired:|no sink).*/g;

function toFiles(project: Case): Files {
  return typeof project === "string" ? { "agent.ts": project } : project;
}

function mapTexts(files: Files, change: (text: string) => string): Files {
  return Object.fromEntries(Object.entries(files).map(([name, text]) => [name, change(text)]));
}

/** The findings of the recommended rules in a case. */
export function lintCase(project: Case): Reported[] {
  return lintDirectory(createProject(addImplicitImports(toFiles(project))));
}

function removeDirectives(files: Files): Files {
  return mapTexts(files, (text) => text.replace(FINDING_MARKER, "").replace(DIRECTIVES, ""));
}

function getFindingLocations(root: string): string[] {
  return lintDirectory(root)
    .map(({ file, line, rule }) => `${file}:${line} ${rule}`)
    .sort();
}

function getMarkedLocations(files: Files, rule: string): string[] {
  return Object.entries(files)
    .flatMap(([file, text]) =>
      [...text.matchAll(FINDING_MARKER)].map(({ 1: marker, index }) => {
        return `${file}:${text.slice(0, index).split("\n").length} ${marker === "fault" ? rule : marker}`;
      }),
    )
    .sort();
}

/** Asserts that the findings are `expected`, that no limit was reached, and that refactoring changes neither. */
function expectFindings(title: string, files: Files, expected: string[]): ProjectAnalysis {
  const project = addImplicitImports(removeDirectives(files));
  const root = createProject(project);
  expect.soft(getFindingLocations(root), "findings").toEqual(expected);
  const analysis = analyzeDirectory(root);
  expect.soft(analysis.notices, "notices").toEqual([]);
  expectInvariantFindings(
    project,
    Object.keys(files),
    analysis.causes,
    getApplicableTransformations(title, analysis.causes),
  );
  return analysis;
}

/**
 * Tests that each case has one finding on each marked line, and no other. A line that ends in `// <- fault` is for
 * `rule`, and one that ends in `// <- name` for the rule of that name. A line `// repaired: code` replaces the line
 * above it in a fixed variant of the case, which must have no finding.
 */
export function testInvalidCases(rule: string, cases: Record<string, Case>): void {
  test.each(Object.entries(cases))("%s", (title, project) => {
    const files = toFiles(project);
    const expected = getMarkedLocations(files, rule);
    expect(expected).not.toEqual([]);
    expectFindings(title, files, expected);

    if (!Object.values(files).some((text) => text.includes("// repaired:"))) return;
    const fixed = removeDirectives(mapTexts(files, (text) => text.replace(FIX_DIRECTIVE, "$1$2")));
    expect(getFindingLocations(createProject(addImplicitImports(fixed))), "fixed variant").toEqual([]);
  });
}

/**
 * Tests that no rule has a finding in each case, although the analysis found a sink in its files. A case that is valid
 * because it has no sink says so in a comment, `// no sink`.
 */
export function testValidCases(cases: Record<string, Case>): void {
  test.each(Object.entries(cases))("%s", (title, project) => {
    const files = toFiles(project);
    const analysis = expectFindings(title, files, []);
    if (Object.values(files).some((text) => text.includes(NO_SINK_DIRECTIVE))) return;
    expect(analysis.hasSink(Object.keys(files)), `the case has a sink, or says "${NO_SINK_DIRECTIVE}"`).toBe(true);
  });
}
