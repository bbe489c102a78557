// Finds the cause of a break from the literal text around the change.
import { encloses, getMemberName, getSourceFile, walk } from "@prompt-cache/analysis";
import type { Node, SourceFile } from "@prompt-cache/analysis";
import { parseFilesWithWord } from "./resolve.ts";
import { findConditionOnPath, type Candidate, type Search } from "./search.ts";
import { TextMatcher, type TextMatch } from "./text-match.ts";

/** The fewest matched characters that count: in the slice, and where no flow to the request is known. */
const MIN_LENGTH = { inSlice: 4, elsewhere: 12 };
/** The fewest matched characters that make a match certain. */
const CERTAIN_LENGTH = { inSlice: 6, elsewhere: 24 };
/** Further from the change than this, other code may have produced the text in between. */
const CERTAIN_DISTANCE = 64;
/** How many characters on each side of the change supply the words to search the project for, and how many words. */
const WORD_WINDOW = 100;
const WORD_COUNT = 8;

/** `definitions` are those of the changed tool. */
export function findByText(search: Search, definitions: Node[]): Candidate[] {
  const { project, slice, excerpt, change } = search;
  const matcher = new TextMatcher(project, excerpt);
  const isInDefinition = ({ node }: TextMatch): boolean => definitions.some((definition) => encloses(definition, node));
  const findMatches = (nodes: Node[], scope: keyof typeof MIN_LENGTH): (Candidate & { rank: number[] })[] =>
    matcher
      .findMatches(nodes)
      .filter((match) => match.matchedLength >= MIN_LENGTH[scope])
      .flatMap((match) => {
        const candidate = describeMatch(match, search);
        if (!candidate) return [];
        const isStrong = match.matchedLength >= CERTAIN_LENGTH[scope] && match.distance <= CERTAIN_DISTANCE;
        const isCertain = candidate.isCertain && isStrong;
        const rank = [isCertain, -match.distance, scope === "inSlice", isInDefinition(match), match.matchedLength];
        return { ...candidate, isCertain, rank: rank.map(Number) };
      });

  const candidates = findMatches(slice.nodes, "inSlice");
  // The text of a message is mostly data, so a literal that is not known to reach the history is a coincidence.
  if (change.section !== "messages" && !candidates.some(({ isCertain }) => isCertain)) {
    const nodes = findFilesWithNearbyWords(search).flatMap(listExpressions);
    candidates.push(
      ...findMatches(
        nodes.filter((node) => !slice.has(node)),
        "elsewhere",
      ),
    );
  }
  const compareRanks = (a: number[], b: number[]): number =>
    a.map((value, index) => (b[index] ?? 0) - value).find(Boolean) ?? 0;
  const [best, ...others] = candidates.toSorted((a, b) => compareRanks(a.rank, b.rank));
  if (!best) return [];
  const rivals = others.filter(({ node, rank }) => node !== best.node && compareRanks(rank, best.rank) === 0);
  return [best, ...rivals].map(({ node, reason }) => ({
    node,
    reason,
    isCertain: best.isCertain && rivals.length === 0,
  }));
}

function describeMatch({ kind, node }: TextMatch, search: Search): Candidate | undefined {
  if (kind === "interpolation") return { node, reason: "this expression supplies the changed text", isCertain: true };
  if (search.change.section === "messages") {
    // Every message was written somewhere. Only text that the history's own code adds is a cause.
    const isAppended = search.excerpt.before?.includes(search.excerpt.after ?? "") && node.type !== "Literal";
    if (kind === "removed" && !isAppended && node.parent?.type !== "BinaryExpression") return undefined;
    const reason =
      kind === "added" ? "this text replaces text that was already sent" : "this text is sent for one turn only";
    return { node, reason, isCertain: true };
  }
  const isLookup = (step: Node): boolean => step.type === "MemberExpression" && getMemberName(step) === undefined;
  const condition = findConditionOnPath(node, search) ?? search.slice.getPathToRoot(node).find(isLookup);
  return condition
    ? { node: condition, reason: "this condition selects the changed text", isCertain: true }
    : { node, reason: "this text is in only one of the requests", isCertain: false };
}

function findFilesWithNearbyWords({
  project,
  stackCalls,
  excerpt: { before = "", after = "", offset },
}: Search): SourceFile[] {
  const nearby = [before, after].map((text) => text.slice(Math.max(0, offset - WORD_WINDOW), offset + WORD_WINDOW));
  const distance = ({ index }: RegExpExecArray): number => Math.abs(index - Math.min(offset, WORD_WINDOW));
  const matches = nearby.flatMap((text) => [...text.matchAll(/[a-z]{4,}/gi)]).sort((a, b) => distance(a) - distance(b));
  const words = [...new Set(matches.map(([word]) => word))].slice(0, WORD_COUNT);
  // The index of words leaves out tests, which a stack can have.
  return [
    ...new Set([...stackCalls.map(getSourceFile), ...words.flatMap((word) => parseFilesWithWord(project, word))]),
  ];
}

function listExpressions(file: SourceFile): Node[] {
  const nodes: Node[] = [];
  walk(file.program, (node) => {
    if (/(?:Literal|Expression)$/.test(node.type)) nodes.push(node);
  });
  return nodes;
}
