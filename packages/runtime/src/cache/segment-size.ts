import { getNested, isObject } from "../prefix/json.ts";
import type { Segment, SegmentSize } from "../prefix/model.ts";

/** Estimates the number of tokens in `text`. */
export type TextTokenCounter = (text: string) => number;

/** An image or a file is billed by pixels or pages, which the length of its base64 text does not determine. */
export const ATTACHMENT_TOKENS = 1500;

/** Signatures and ciphertexts, which are sent back to the provider and not rendered as text. */
const OPAQUE_KEYS = new Set([
  "signature",
  "thoughtSignature",
  "thought_signature",
  "encrypted_content",
  "redactedContent",
]);
const ATTACHMENT_TYPES = new Set<unknown>(["image", "image_url", "input_image", "input_file"]);
const BINARY_KEYS = new Set(["data", "bytes", "file_data", "result"]);

/** An estimate that needs no tokenizer. */
export function countTokensByLength(text: string): number {
  return text.length / 4;
}

/** Memoized on `segment`. */
export function measureSegment(segment: Segment, countTokens: TextTokenCounter): SegmentSize {
  if (segment.size) return segment.size;
  const { text, attachmentCount } = renderSegment(segment);
  return (segment.size = { textTokens: countTokens(text), attachmentCount });
}

/** Approximates what the model reads: a tool's JSON, or the text of a content block without its attachments. */
export function renderSegment({ section, value, envelope }: Segment): { text: string; attachmentCount: number } {
  if (section === "tools") return { text: JSON.stringify(value) ?? "", attachmentCount: 0 };

  let attachmentCount = 0;
  const dropBinary = (key: string, inner: unknown): unknown => {
    if (isOpaque(key, inner)) return undefined;
    if (!isAttachment(key, inner)) return inner;
    attachmentCount++;
    return undefined;
  };
  const renderContent = (content: unknown): string => {
    if (typeof content === "string") return content;
    if (Array.isArray(content)) return content.map(renderContent).join("");
    const inner = getNested(content, "text") ?? getNested(content, "content") ?? getNested(content, "output");
    return inner == null ? (JSON.stringify(content, dropBinary) ?? "") : renderContent(inner);
  };
  const text = renderContent(value) + renderContent(envelope?.value);
  return { text, attachmentCount };
}

function isOpaque(key: string, value: unknown): boolean {
  if (getNested(value, "type") === "redacted_thinking") return true;
  return OPAQUE_KEYS.has(key) && (typeof value === "string" || isSerializedBytes(value));
}

/** Whether `value` is the JSON form of a Buffer or a Uint8Array, as in the input of an AWS command. */
function isSerializedBytes(value: unknown): boolean {
  return getNested(value, "type") === "Buffer" || typeof getNested(value, "0") === "number";
}

function isAttachment(key: string, value: unknown): boolean {
  if (isObject(value)) {
    const isReference = key === "source" && (value.file_id ?? value.url ?? value.s3Location) !== undefined;
    const isInline = key === "bytes" && isSerializedBytes(value);
    return ATTACHMENT_TYPES.has(value.type) || isReference || isInline || key === "fileData";
  }
  if (typeof value !== "string") return false;
  return /^data:[^,]*;base64,/.test(value) || (BINARY_KEYS.has(key) && /^[\w+/=-]{256}/.test(value));
}
