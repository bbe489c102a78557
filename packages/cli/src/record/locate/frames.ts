import fs from "node:fs";
import { SourceMap } from "node:module";
import path from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import type { CallNode, SourceFile } from "@prompt-cache/analysis";
import { fromComment, fromMapFileComment } from "convert-source-map";
import type { StackFrame } from "../protocol.ts";

const MAP_COMMENT = "//# sourceMappingURL=";

interface LoadedMap {
  map: SourceMap;
  /** What the map's sources are relative to. */
  baseUrl: URL;
}

/** Maps frames in compiled files to their sources, where the program's own stack formatter has not. */
export class FrameMapper {
  readonly #maps = new Map<string, { modifiedAt: number; loaded?: LoadedMap }>();

  /** The frames that are in the application's own files on disk. */
  mapFrames(frames: StackFrame[]): StackFrame[] {
    return frames
      .map((frame) => this.#mapFrame(frame))
      .filter(({ file }) => !file.split(/[\\/]/).includes("node_modules") && fs.existsSync(file));
  }

  #mapFrame(frame: StackFrame): StackFrame {
    try {
      const loaded = this.#getSourceMap(frame.file);
      const entry = loaded?.map.findEntry(frame.line - 1, frame.column - 1);
      if (!loaded || !entry || !("originalSource" in entry)) return frame;
      const file = fileURLToPath(new URL(entry.originalSource, loaded.baseUrl));
      return fs.existsSync(file) ? { file, line: entry.originalLine + 1, column: entry.originalColumn + 1 } : frame;
    } catch {
      // The file or its map is missing or invalid.
      return frame;
    }
  }

  #getSourceMap(file: string): LoadedMap | undefined {
    // A watcher can rebuild the file during a recording.
    const modifiedAt = fs.statSync(file).mtimeMs;
    if (this.#maps.get(file)?.modifiedAt !== modifiedAt) {
      this.#maps.set(file, { modifiedAt, loaded: loadSourceMap(file) });
    }
    return this.#maps.get(file)?.loaded;
  }
}

function loadSourceMap(file: string): LoadedMap | undefined {
  const text = fs.readFileSync(file, "utf8");
  const start = text.lastIndexOf(MAP_COMMENT);
  if (start === -1) return undefined;
  const [comment = ""] = text.slice(start).split(/[\r\n]/, 1);
  let mapFile = file;
  const readMap = (name: string): string => fs.readFileSync((mapFile = path.resolve(file, "..", name)), "utf8");
  const isInline = comment.startsWith(`${MAP_COMMENT}data:`);
  const payload = (isInline ? fromComment(comment) : fromMapFileComment(comment, readMap)).toObject();
  const baseUrl = new URL(payload.sourceRoot ? `${payload.sourceRoot}/` : ".", pathToFileURL(mapFile));
  return { map: new SourceMap(payload), baseUrl };
}

/** The call that `frame` is executing. V8 points at the name of the callee, or at a preceding `await` or `new`. */
export function findCallAtFrame(file: SourceFile, { line, column }: StackFrame): CallNode | undefined {
  const measureDistance = ({ callee, start }: CallNode): number => {
    const name = callee.type === "MemberExpression" ? callee.property : callee;
    const distances = [name.start, start].map((offset, index) => {
      const position = file.getPosition(offset);
      return position.line === line ? Math.abs(position.column - column) + index / 2 : Infinity;
    });
    return Math.min(...distances);
  };
  const calls = file.calls.filter((call) => measureDistance(call) < Infinity);
  return calls.toSorted((a, b) => measureDistance(a) - measureDistance(b))[0];
}
