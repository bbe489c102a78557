import { hash } from "node:crypto";
import {
  canCalibrate,
  isSameSegment,
  layOutPrompt,
  measureSegment,
  resolveRules,
  scaleRules,
  type CacheUsage,
  type Prefix,
  type Prompt,
  type ResolvedRules,
  type RuleOverrides,
  type Segment,
  type TextTokenCounter,
} from "./prefix.ts";

interface InternedSegment extends Segment {
  contentId: number;
}

/** A number that is equal for interned segments with equal content. */
export function getContentId(segment: Segment): number {
  return (segment as InternedSegment).contentId;
}

/** Lays requests out as prompts. Each distinct segment is tokenized and stored once, however many requests repeat it. */
export class PromptMeasurer {
  readonly #countTokens: TextTokenCounter;
  readonly #overrides: RuleOverrides;
  /** The most recent segment with each content, by the content's hash. */
  readonly #segmentsByHash = new Map<string, InternedSegment>();
  readonly #segmentsByPath = new Map<string, InternedSegment>();
  readonly #valuesByHash = new Map<string, unknown>();
  readonly #rulesByModel = new Map<string, ResolvedRules>();

  constructor(countTokens: TextTokenCounter, overrides: RuleOverrides = {}) {
    this.#countTokens = countTokens;
    this.#overrides = overrides;
  }

  /** A copy of `prefix` that shares its content with earlier ones, so that the parsed body can be freed. */
  intern(prefix: Prefix): Prefix {
    const internSegment = (segment: Segment): Segment => this.internSegment(segment);
    return {
      ...prefix,
      tools: prefix.tools.map(internSegment),
      system: prefix.system.map(internSegment),
      messages: prefix.messages.map(internSegment),
      settings: prefix.settings.map((setting) => ({ ...setting, value: this.#internValue(setting.value) })),
      unknownFields: prefix.unknownFields.map((field) => ({ ...field, value: this.#internValue(field.value) })),
      definitions: [],
    };
  }

  internSegment(segment: Segment): Segment {
    const atPath = this.#segmentsByPath.get(segment.path);
    const key = atPath && isSameSegment(atPath, segment) ? undefined : hashContent(segment);
    const known = key === undefined ? atPath : this.#segmentsByHash.get(key);
    if (known && hasSamePosition(known, segment)) return known;

    const { section, name, path, envelope, breakpoint, isMessageEnd } = segment;
    const interned: InternedSegment = {
      section,
      name,
      path: atPath?.path ?? path,
      value: (known ?? segment).value,
      envelope: envelope && { path: envelope.path, value: known?.envelope?.value ?? envelope.value },
      breakpoint,
      isMessageEnd,
      size: measureSegment(known ?? segment, this.#countTokens),
      contentId: known?.contentId ?? this.#segmentsByHash.size,
    };
    this.#segmentsByPath.set(path, interned);
    if (key !== undefined) this.#segmentsByHash.set(key, interned);
    return interned;
  }

  /** Scales each model's estimates so that they add up to the input tokens that `requests` report. */
  calibrate(requests: readonly { prefix: Prefix; usage?: CacheUsage }[]): void {
    if (this.#overrides.tokenScale !== undefined) return;
    const reported = requests.filter(({ usage }) => usage?.inputTokens);
    for (const [key, group] of Map.groupBy(reported, ({ prefix }) => getModelKey(prefix))) {
      let [reportedTokens, estimatedTokens] = [0, 0];
      for (const { prefix, usage } of group) {
        const [prompt, inputTokens] = [this.layOut(prefix), usage?.inputTokens];
        if (!canCalibrate(prompt, inputTokens)) continue;
        reportedTokens += inputTokens;
        estimatedTokens += prompt.totalTokens;
      }
      const rules = this.#rulesByModel.get(key);
      if (!rules || estimatedTokens === 0) continue;
      this.#rulesByModel.set(key, { ...scaleRules(rules, reportedTokens / estimatedTokens), isCalibrated: true });
    }
  }

  layOut(prefix: Prefix): Prompt {
    const rules = this.#rulesByModel.getOrInsertComputed(getModelKey(prefix), () =>
      resolveRules(prefix, this.#overrides),
    );
    return layOutPrompt(prefix, rules, this.#countTokens);
  }

  #internValue(value: unknown): unknown {
    return typeof value === "object"
      ? this.#valuesByHash.getOrInsert(hash("sha1", JSON.stringify(value)), value)
      : value;
  }
}

function getModelKey({ provider, model }: Prefix): string {
  return `${provider} ${model}`;
}

/** Equal for segments that `isSameSegment` equates. Outside tools and call arguments, key order is normalized. */
function hashContent({ section, name, value, envelope }: Segment): string {
  if (typeof value === "string" && !envelope) return hash("sha1", `${name}:${value}`, "base64");
  const content = section === "tools" ? value : sortKeys([value, envelope?.value]);
  return hash("sha1", JSON.stringify([name, content]), "base64");
}

function sortKeys(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(sortKeys);
  if (typeof value !== "object" || value === null) return value;
  const entries = Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1));
  return Object.fromEntries(
    entries.map(([key, inner]) => [key, key === "input" || key === "args" ? inner : sortKeys(inner)]),
  );
}

function hasSamePosition(a: Segment, b: Segment): boolean {
  return (
    a.path === b.path &&
    a.section === b.section &&
    a.isMessageEnd === b.isMessageEnd &&
    Boolean(a.breakpoint) === Boolean(b.breakpoint) &&
    a.breakpoint?.ttl === b.breakpoint?.ttl
  );
}
