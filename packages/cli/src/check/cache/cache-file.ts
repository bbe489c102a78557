import crypto from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import v8 from "node:v8";
import { findRoot } from "@prompt-cache/analysis";
import manifest from "../../../../../package.json" with { type: "json" };

/** The bundler puts a content hash in this module's file name, so two builds of one version differ too. */
const BUILD_ID = [manifest.version, import.meta.filename, process.version].join("\0");

const CHECKSUM_LENGTH = 20;

function computeChecksum(payload: Buffer): Buffer {
  return crypto.createHash("sha1").update(BUILD_ID).update(payload).digest();
}

/**
 * The cache file of the project in `root`, for the configuration that `key` serializes. It is under the root of the
 * working directory's project, so that a nested package, such as a template, gets no `node_modules` of its own.
 */
export function getCacheFilePath(root: string, key: string): string {
  const name = crypto.hash("sha1", `${root}\0${key}`).slice(0, 16);
  return path.join(findRoot(process.cwd()) ?? process.cwd(), "node_modules/.cache/prompt-cache", `${name}.bin`);
}

/** Returns undefined if `file` is missing, damaged or from another build. */
export function readCacheFile(file: string): unknown {
  try {
    const bytes = fs.readFileSync(file);
    const payload = bytes.subarray(CHECKSUM_LENGTH);
    return computeChecksum(payload).equals(bytes.subarray(0, CHECKSUM_LENGTH)) ? v8.deserialize(payload) : undefined;
  } catch {
    return undefined;
  }
}

/** Replaces `file` atomically. Of concurrent writers the last wins, and each writes a consistent cache. */
export async function writeCacheFile(file: string, data: unknown): Promise<void> {
  const { default: writeFileAtomic } = await import("write-file-atomic");
  const payload = v8.serialize(data);
  if (fs.mkdirSync(path.dirname(file), { recursive: true })) {
    fs.writeFileSync(path.join(path.dirname(file), ".gitignore"), "*\n");
  }
  // The checksum detects a write that a crash left incomplete.
  writeFileAtomic.sync(file, Buffer.concat([computeChecksum(payload), payload]), { fsync: false });
}
