import {
  countSharedTextTokens,
  findEntry,
  getTokenOffset,
  getTtlSeconds,
  roundForwardMatch,
  type Prompt,
} from "../prefix.ts";
import { PrefixTree, type TreeNode, type TreePath } from "./prefix-tree.ts";

interface CacheRead {
  segmentCount: number;
  tokens: number;
}

/** A model of a provider's cache. */
export class SimulatedCache {
  readonly #tree = new PrefixTree();
  /** The last node of each request sent so far. */
  readonly #lastNodes: (TreeNode | undefined)[] = [];

  /** Sends `prompt` at `time` seconds, and returns the number of its tokens that were read from the cache. */
  send(prompt: Prompt, time: number): number {
    const path = this.#tree.insert(prompt);
    const read = (prompt.rules.reuse === "forward" ? matchForward : lookUpEntry)(prompt, path, time);
    for (const node of path.nodes) {
      if (node.endCount <= read.segmentCount) node.lastReaderIndex = this.#lastNodes.length;
    }
    for (const checkpoint of prompt.checkpoints.filter(({ isStored }) => isStored)) {
      const expiresAt = time + getTtlSeconds(checkpoint, prompt.rules);
      for (const node of path.nodes) {
        if (node.endCount <= checkpoint.segmentCount) node.expiresAt = Math.max(node.expiresAt, expiresAt);
        if (node.endCount === checkpoint.segmentCount) node.entryExpiresAt = Math.max(node.entryExpiresAt, expiresAt);
      }
    }
    this.#lastNodes.push(path.nodes.at(-1));
    return Math.min(read.tokens, prompt.cachedTokens);
  }

  /** The offset up to which a later request read the prompt of the request at `requestIndex`. */
  getLaterReadOffset(requestIndex: number): number {
    let node = this.#lastNodes[requestIndex];
    while (node && node.lastReaderIndex <= requestIndex) node = node.parent;
    return node?.endOffset ?? 0;
  }
}

function lookUpEntry(prompt: Prompt, { nodes }: TreePath, time: number): CacheRead {
  const entries = nodes.filter((node) => node.entryExpiresAt >= time);
  const hasEntry = (count: number): boolean => entries.findLast((node) => node.endCount <= count)?.endCount === count;
  const segmentCount = findEntry(prompt, hasEntry, prompt.rules.lookback);
  return { segmentCount, tokens: getTokenOffset(prompt, segmentCount) };
}

/** Reads the shared segments, and the text that the next one shares with the most recent alternative. */
function matchForward(prompt: Prompt, { nodes, sibling }: TreePath, time: number): CacheRead {
  const lastNode = nodes.findLast((node) => node.expiresAt >= time);
  const segmentCount = lastNode?.endCount ?? 0;
  const isSiblingLive = sibling !== undefined && sibling.expiresAt >= time;
  const [oldSegment, newSegment] = [isSiblingLive ? sibling.segments[0] : undefined, prompt.segments[segmentCount]];
  const textTokens = oldSegment && newSegment ? countSharedTextTokens(prompt, oldSegment, newSegment) : 0;
  const sharedTokens = getTokenOffset(prompt, segmentCount) + textTokens;

  // The whole of an earlier request is read without rounding, as in `countKeptTokens`.
  const endNode = isSiblingLive && sharedTokens >= sibling.endOffset ? sibling : lastNode;
  const entryTokens = endNode && endNode.entryExpiresAt >= time ? endNode.endOffset : 0;
  return { segmentCount, tokens: Math.max(entryTokens, roundForwardMatch(prompt, sharedTokens)) };
}
