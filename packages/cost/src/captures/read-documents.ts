import { isUtf8 } from "node:buffer";
import { closeSync, fstatSync, openSync, readFileSync, readSync } from "node:fs";
import { getSystemErrorMap } from "node:util";
import { tryParseJson } from "../prefix.ts";
import { CaptureError } from "./capture-error.ts";
import { countLineEnds, parseDocuments, type ParsedDocument } from "./json-documents.ts";

/** Just under the longest string that Node can hold. */
const MAX_MEGABYTES = 500;
/** YAML is far slower to parse than JSON. */
const MAX_YAML_MEGABYTES = 50;
const CHUNK_BYTES = 1 << 20;
const LINE_FEED = 0x0a;

/** The top-level values of a JSON, JSON Lines or YAML file. */
export async function* readDocuments(file: string): AsyncGenerator<ParsedDocument> {
  const isYaml = /\.ya?ml$/i.test(file);
  let descriptor: number | undefined;
  try {
    descriptor = openSync(file, "r");
    const limit = isYaml ? MAX_YAML_MEGABYTES : MAX_MEGABYTES;
    if (fstatSync(descriptor).size > limit * 1e6) {
      throw new CaptureError(file, `cannot be read: it is larger than ${limit} MB.`);
    }
    if (!isYaml) return yield* readJsonDocuments(descriptor, file);
    const { parseYamlDocuments } = await import("./yaml-documents.ts");
    yield* parseYamlDocuments(decodeUtf8(readFileSync(descriptor), file, 1), file);
  } catch (error) {
    const reason = getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0)?.[1];
    throw reason === undefined ? error : new CaptureError(file, `cannot be read: ${reason}.`);
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

/** Holds one line in memory at a time. From the first line that is not a JSON value, the rest is read as a whole. */
function* readJsonDocuments(descriptor: number, file: string): Generator<ParsedDocument> {
  let buffer = Buffer.allocUnsafe(CHUNK_BYTES);
  let [start, end, line] = [0, 0, 1];
  for (let searchIndex = 0; ;) {
    const lineEnd = buffer.subarray(0, end).indexOf(LINE_FEED, searchIndex);
    if (lineEnd !== -1) {
      const text = decodeUtf8(buffer.subarray(start, lineEnd), file, line).trim();
      const value = tryParseJson(text);
      if (value === undefined && text !== "") break;
      if (value !== undefined) yield { value, line };
      searchIndex = start = lineEnd + 1;
      line++;
      continue;
    }
    const target = end - start > buffer.length / 2 ? Buffer.allocUnsafe(2 * buffer.length) : buffer;
    searchIndex = end = buffer.copy(target, 0, start, end);
    [buffer, start] = [target, 0];
    const byteCount = readSync(descriptor, buffer, end, buffer.length - end, null);
    if (byteCount === 0) break;
    end += byteCount;
  }
  const rest = decodeUtf8(Buffer.concat([buffer.subarray(start, end), readFileSync(descriptor)]), file, line);
  yield* parseDocuments(rest, file, line);
}

function decodeUtf8(bytes: Buffer, file: string, firstLine: number): string {
  const text = bytes.toString();
  if (isUtf8(bytes) && !bytes.includes(0)) return text;
  const line = firstLine + countLineEnds(text.slice(0, text.search(/[\uFFFD\0]/)));
  throw new CaptureError(
    `${file}:${line}`,
    "this is not UTF-8 text. The capture is truncated, or saved in another encoding.",
  );
}
