import { hash } from "node:crypto";
import { isSourceFile, SourceFile } from "@prompt-cache/analysis";
import { expect } from "vitest";
import { analyzeDirectory } from "./analyze.ts";
import type { Cause } from "./analyze.ts";
import { createProject } from "./project.ts";
import type { Files } from "./project.ts";
import { TRANSFORMATIONS } from "./transformations.ts";
import type { Rewrite, Segment, TransformationName } from "./transformations.ts";

/** The number of rewrites that each case is tested with. `METAMORPHIC_SAMPLES=Infinity` tests all of them. */
const SAMPLE_SIZE = Number(process.env.METAMORPHIC_SAMPLES ?? 2);

interface RenderedFile {
  text: string;
  /** For each character of `text`, its offset in the original file. */
  origins: number[];
}

function renderSegments(segments: Segment[], original: string, siteOffset: number | undefined): RenderedFile {
  const rendered: RenderedFile = { text: "", origins: [] };
  let lastOffset = 0;
  for (const segment of segments) {
    const isNew = typeof segment === "string";
    const text = isNew ? segment : original.slice(segment.start, segment.end);
    rendered.text += text;
    rendered.origins.push(
      ...Array.from({ length: text.length }, (_, index) =>
        isNew ? (siteOffset ?? lastOffset) : segment.start + index,
      ),
    );
    if (!isNew) lastOffset = segment.end;
  }
  return rendered;
}

function applyRewrite({ path, text }: SourceFile, rewrite: Rewrite): Map<string, RenderedFile> {
  const segments: Segment[] = [];
  let offset = 0;
  for (const replacement of rewrite.replacements.toSorted((a, b) => a.start - b.start)) {
    segments.push({ start: offset, end: replacement.start }, ...replacement.segments);
    offset = replacement.end;
  }
  segments.push({ start: offset, end: text.length });
  return new Map(
    Object.entries({ [path]: segments, ...rewrite.newFiles }).map(([name, parts]) => [
      name,
      renderSegments(parts, text, rewrite.site?.start),
    ]),
  );
}

function formatCauses(causes: Cause[], files: Files): string[] {
  return causes
    .map(({ rule, file, offset }) => `${rule} ${file}:${files[file]?.slice(0, offset).split("\n").length}`)
    .sort();
}

/**
 * Asserts that a sample of behaviour-preserving rewrites of the files in `names` leaves each finding's rule and cause
 * as in `causes`. The text of the case seeds the sample, so a case always gets the same one.
 */
export function expectInvariantFindings(
  files: Files,
  names: string[],
  causes: Cause[],
  transformations: TransformationName[],
): void {
  const variants = names.filter(isSourceFile).flatMap((name) => {
    const file = new SourceFile(name, files[name]!);
    return transformations.flatMap((transformation) =>
      TRANSFORMATIONS[transformation](file).map((rewrite, index) => {
        const rank = hash("sha256", `${transformation} ${index} ${file.text}`);
        return { transformation, file, rewrite, rank };
      }),
    );
  });
  const sample = variants.toSorted((a, b) => (a.rank < b.rank ? -1 : 1)).slice(0, SAMPLE_SIZE);
  for (const { transformation, file, rewrite } of sample) {
    const rendered = applyRewrite(file, rewrite);
    const changedFiles = Object.fromEntries([...rendered].map(([name, { text }]) => [name, text]));
    const analysis = analyzeDirectory(createProject({ ...files, ...changedFiles }));
    const mappedCauses = analysis.causes.map((cause) => {
      const offset = rendered.get(cause.file)?.origins[cause.offset];
      return offset === undefined ? cause : { ...cause, file: file.path, offset };
    });
    expect
      .soft(
        [...formatCauses(mappedCauses, files), ...analysis.notices],
        `${transformation} changes the findings (see refactoring-limits.ts):\n${Object.values(changedFiles).join("\n---\n")}\n`,
      )
      .toEqual(formatCauses(causes, files));
  }
}
