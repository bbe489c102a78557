import path from "node:path";
import { encloses, getRealPath, getSourceFile, isCall, Projects } from "@prompt-cache/analysis";
import type { Node, Project } from "@prompt-cache/analysis";
import type { PrefixBreak } from "@prompt-cache/cost";
import type { StackFrame } from "../protocol.ts";
import { findViolationCauses } from "./by-analysis.ts";
import { findChangedProperties, findDefinitions } from "./by-definition.ts";
import { findByOperation } from "./by-operation.ts";
import { findByText } from "./by-text.ts";
import { findCallAtFrame, FrameMapper } from "./frames.ts";
import { resolveConstant } from "./resolve.ts";
import { createSearches, type Candidate, type Search } from "./search.ts";

const MAX_ALTERNATIVE_COUNT = 3;
/** How many characters of a source line are kept, since a file can be minified. */
const MAX_CODE_LENGTH = 120;

export interface SourceLocation extends StackFrame {
  /** The text of the line. */
  code: string;
}

export interface BreakSource {
  /** The line to change, if one was found. */
  cause: (SourceLocation & { reason: string; isCertain: boolean }) | undefined;
  /** Where the value of `cause` is computed, if that is on another line. */
  origin: SourceLocation | undefined;
  /** Other lines that fit the evidence as well as `cause` does. */
  alternatives: SourceLocation[];
  /** The application's call that sent the request. */
  request: StackFrame | undefined;
}

/** Finds the source line that caused a break. */
export class BreakLocator {
  readonly #directory = getRealPath(process.cwd());
  readonly #projects = new Projects(this.#directory);
  readonly #frameMapper = new FrameMapper();

  locate(prefixBreak: PrefixBreak, recordedFrames: StackFrame[]): BreakSource {
    const frames = this.#frameMapper.mapFrames(recordedFrames);
    const project = this.#projects.getProject(frames[0] ? path.dirname(frames[0].file) : this.#directory);
    // The files can be edited while a server is recorded.
    project.refresh();
    project.trim();
    const stackCalls = frames.flatMap((frame) => {
      const file = project.getSourceFile(frame.file);
      return (file && findCallAtFrame(file, frame)) ?? [];
    });
    const results = createSearches(project, stackCalls, prefixBreak).map((search) => ({
      search,
      ...findCandidates(search),
    }));
    const { search, candidates } = results.reduce((best, other) => (other.rank < best.rank ? other : best));
    const [best, ...others] = candidates;
    return {
      cause: best && { ...toLocation(best.node), reason: best.reason, isCertain: best.isCertain },
      origin: best && findOrigin(project, best.node),
      alternatives: others
        .filter(({ node }) => best && !isSameLine(node, best.node))
        .slice(0, MAX_ALTERNATIVE_COUNT)
        .map(({ node }) => toLocation(node)),
      request: search.requestCall ? toFrame(search.requestCall) : frames[0],
    };
  }
}

/** The candidates of the strategy with the strongest evidence, best first. A lower `rank` is stronger evidence. */
function findCandidates(search: Search): { candidates: Candidate[]; rank: number } {
  const { change, history, slice } = search;
  const isListChange = change.section === "tools" ? !isEdit(search) : history !== undefined && history !== "rewritten";
  const definitions = findDefinitions(search);
  const byText = isListChange || change.section === "settings" ? [] : findByText(search, definitions);
  const isList = change.section === "tools" || change.section === "messages";
  const byOperation = isList ? findByOperation(search, definitions) : [];
  const certain = [byText, byOperation].find(([best]) => best?.isCertain);
  // A cause that was found by its text alone says nothing about which call sent the request.
  if (certain) return { candidates: certain, rank: certain.some(({ node }) => slice.has(node)) ? -2 : -1 };

  const causes = findViolationCauses(search);
  const byProperty = findChangedProperties(search, definitions);
  const observed = [byText, ...(isListChange ? [byOperation, byProperty] : [byProperty, byOperation])];
  const confirmed = observed
    .flat()
    .filter(({ node }) => causes.some((cause) => encloses(cause, node) || isSameLine(cause, node)));
  const isCertain = confirmed.every(({ node }) => isSameLine(node, (confirmed[0] as Candidate).node));
  const toCandidates = (nodes: Node[], reason: string): Candidate[] =>
    nodes.map((node) => ({ node, reason, isCertain: false }));
  const groups = [
    confirmed.map((candidate) => ({ ...candidate, isCertain })),
    byText,
    toCandidates(causes, "a lint rule reports this line"),
    ...observed.slice(1),
    toCandidates(slice.nodes.slice(0, 1), "the changed value enters the request here"),
  ];
  const rank = groups.findIndex((group) => group.length > 0);
  return { candidates: groups[rank] ?? [], rank: rank === -1 ? Infinity : rank };
}

function isEdit({ change }: Search): boolean {
  return change.kind === "edited" || change.kind === "key order only";
}

function findOrigin(project: Project, node: Node): SourceLocation | undefined {
  const value = resolveConstant(project, node);
  return isSameLine(value, node) ? undefined : toLocation(value);
}

function isSameLine(a: Node, b: Node): boolean {
  const [first, second] = [toFrame(a), toFrame(b)];
  return first.file === second.file && first.line === second.line;
}

/** A method call is located at the method's name, since a chain of calls can span many lines. */
function getOffset(node: Node): number {
  return isCall(node) && node.callee.type === "MemberExpression" ? node.callee.property.start : node.start;
}

function toFrame(node: Node): StackFrame {
  const file = getSourceFile(node);
  return { file: file.path, ...file.getPosition(getOffset(node)) };
}

function toLocation(node: Node): SourceLocation {
  const frame = toFrame(node);
  const start = getOffset(node) - Math.min(frame.column - 1, (MAX_CODE_LENGTH * 2) / 3);
  const [code = ""] = getSourceFile(node)
    .text.slice(start, start + MAX_CODE_LENGTH)
    .split(/[\n\r]/, 1);
  return { ...frame, code: code.trim() };
}
