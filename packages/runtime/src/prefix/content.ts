import { asString, isObject, type JsonObject } from "./json.ts";
import { getBreakpoint, isCachePoint, removeMarker } from "./markers.ts";
import type { Breakpoint, Section, Segment } from "./model.ts";

/** Adds a segment for each block of `content`, which is a list of blocks, one block or a string. */
export function addBlocks(segments: Segment[], section: Section, name: string, content: unknown, path: string): void {
  if (!Array.isArray(content)) {
    if (content != null) segments.push(createBlockSegment(section, name, content, path));
    return;
  }
  content.forEach((block, index) => {
    const previous = segments.at(-1);
    if (!isCachePoint(block)) segments.push(createBlockSegment(section, name, block, `${path}[${index}]`));
    else if (previous) previous.breakpoint = getBreakpoint(block);
  });
}

/** Adds a message's blocks. An item with no role, such as a function call of the Responses API, is one block. */
export function addMessage(segments: Segment[], section: Section, message: unknown, path: string): void {
  if (!isObject(message) || !("role" in message || "parts" in message)) {
    const type = isObject(message) ? asString(message.type) : undefined;
    segments.push({ ...createBlockSegment(section, type ?? "user", message, path), isMessageEnd: true });
    return;
  }
  const name = section === "system" && "parts" in message ? "system" : (asString(message.role) ?? "user");
  const contentKey = "parts" in message ? "parts" : "content";
  const start = segments.length;
  addBlocks(segments, section, name, message[contentKey], `${path}.${contentKey}`);
  if (segments.length === start) segments.push({ section, name, path, value: "" });

  const [first, last] = [segments[start], segments.at(-1)];
  const fields = getEnvelopeFields(message);
  if (first && fields) first.envelope = { path, value: fields };
  if (!last) return;
  last.breakpoint ??= getBreakpoint(message);
  last.isMessageEnd = true;
}

/** Fields that are read elsewhere, or that an SDK echoes from a response with no effect on the prompt. */
const NON_ENVELOPE_KEYS = new Set(["role", "content", "parts", "type", "id", "status", "cache_control"]);

function getEnvelopeFields(message: JsonObject): JsonObject | undefined {
  let fields: JsonObject | undefined;
  for (const key in message) {
    if (!NON_ENVELOPE_KEYS.has(key) && message[key] != null) fields = { ...fields, [key]: message[key] };
  }
  return fields;
}

function createBlockSegment(section: Section, name: string, block: unknown, path: string): Segment {
  return { section, name, path, value: normalizeBlock(block), breakpoint: findBreakpoint(block), isMessageEnd: false };
}

/** A tool result holds blocks of its own, which can carry the marker. */
function getInnerBlocks(block: JsonObject): [key: string, blocks: unknown[]] | undefined {
  if (Array.isArray(block.content)) return ["content", block.content];
  return Array.isArray(block.output) ? ["output", block.output] : undefined;
}

function findBreakpoint(block: unknown): Breakpoint | undefined {
  if (!isObject(block)) return undefined;
  return getBreakpoint(block) ?? getInnerBlocks(block)?.[1].map(getBreakpoint).find(Boolean);
}

/** Reduces a plain text block to its string. Callers switch between the two forms to add a marker. */
function normalizeBlock(block: unknown): unknown {
  if (!isObject(block)) return block;
  const unmarked = removeMarker(block);
  if (typeof unmarked.text === "string" && Object.keys(unmarked).length === ("type" in unmarked ? 2 : 1)) {
    return unmarked.text;
  }

  const inner = getInnerBlocks(unmarked);
  if (!inner) return unmarked;
  const blocks = inner[1].map(normalizeBlock);
  return { ...unmarked, [inner[0]]: blocks.length === 1 && typeof blocks[0] === "string" ? blocks[0] : blocks };
}
