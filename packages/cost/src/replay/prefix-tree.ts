import { getContentId } from "../measurer.ts";
import { getTokenOffset, isInvalidated, type Prompt, type Section, type Segment } from "../prefix.ts";

/** A run of segments of one section, with no branch or checkpoint inside it. */
export interface TreeNode {
  parent: TreeNode | undefined;
  segments: Segment[];
  settingsId: number;
  /** The length of the prefix that ends with this node, in segments and in tokens. */
  endCount: number;
  endOffset: number;
  children: Map<string, TreeNode>;
  /** The child that the most recent prompt passed through. */
  lastChild: TreeNode | undefined;
  /** Until when the entry that ends here can be read, in seconds. -1 if there is none. */
  entryExpiresAt: number;
  /** Until when some entry that contains this node can be read. */
  expiresAt: number;
  /** The index of the last request that read this node. */
  lastReaderIndex: number;
}

export interface TreePath {
  nodes: TreeNode[];
  /** The most recent alternative to the first new node, if it has the same settings. */
  sibling: TreeNode | undefined;
}

/** A radix tree of the prompts sent so far. A conversation that only grows adds a few nodes per turn. */
export class PrefixTree {
  readonly #root = createNode(undefined, [], 0, 0);
  readonly #settingsIds = new Map<string, number>();

  /** Adds `prompt`, with a node ending at each of its checkpoints. */
  insert(prompt: Prompt): TreePath {
    const { segments, checkpoints, prefix, rules } = prompt;
    const path: TreePath = { nodes: [], sibling: undefined };
    let parent = this.#root;
    for (const section of rules.layout) {
      const settingsId = this.#getSettingsId(prompt, section);
      const sectionEnd = parent.endCount + prefix[section].length;
      while (parent.endCount < sectionEnd) {
        const start = parent.endCount;
        const nextCheckpoint = checkpoints.find(({ segmentCount }) => segmentCount > start);
        const end = Math.min(sectionEnd, nextCheckpoint?.segmentCount ?? Infinity);
        const key = getKey(segments[start], settingsId);
        let node = parent.children.get(key);
        if (node) {
          const length = node.segments.findIndex(
            (segment, index) =>
              start + index >= end || getContentId(segment) !== getContentId(segments[start + index] as Segment),
          );
          if (length !== -1) node = splitNode(node, length, getTokenOffset(prompt, start + length));
        } else {
          if (parent.lastChild?.settingsId === settingsId) path.sibling ??= parent.lastChild;
          node = createNode(parent, segments.slice(start, end), settingsId, getTokenOffset(prompt, end));
        }
        parent.children.set(key, node);
        parent = parent.lastChild = node;
        path.nodes.push(node);
      }
    }
    return path;
  }

  /** A number that is equal for prompts whose settings give `section` the same cache key. */
  #getSettingsId({ prefix }: Prompt, section: Section): number {
    const settings = prefix.settings.filter(({ invalidates }) => isInvalidated(section, invalidates));
    const key = JSON.stringify(settings.sort((a, b) => (a.path < b.path ? -1 : 1)));
    return this.#settingsIds.getOrInsert(key, this.#settingsIds.size);
  }
}

/** Moves the first `length` segments of `node` to a new parent, which it returns. */
function splitNode(node: TreeNode, length: number, endOffset: number): TreeNode {
  const { parent, segments, settingsId, expiresAt, lastReaderIndex } = node;
  const head = { ...createNode(parent, segments.slice(0, length), settingsId, endOffset), expiresAt, lastReaderIndex };
  node.parent = head;
  node.segments = segments.slice(length);
  head.children.set(getKey(node.segments[0], settingsId), node);
  head.lastChild = node;
  return head;
}

function getKey(firstSegment: Segment | undefined, settingsId: number): string {
  return `${firstSegment && getContentId(firstSegment)} ${settingsId}`;
}

function createNode(
  parent: TreeNode | undefined,
  segments: Segment[],
  settingsId: number,
  endOffset: number,
): TreeNode {
  return {
    parent,
    segments,
    settingsId,
    endCount: (parent?.endCount ?? 0) + segments.length,
    endOffset,
    children: new Map(),
    lastChild: undefined,
    entryExpiresAt: -1,
    expiresAt: -1,
    lastReaderIndex: -1,
  };
}
