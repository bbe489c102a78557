import type { FileModel, Impact, Project, SearchableText, TraceStep } from "@prompt-cache/analysis";

/** Offsets into the linted file's text, without its BOM. Every AST node is a Range. */
export interface Range {
  start: number;
  end: number;
}

export interface TextEdit extends Range {
  text: string;
}

export interface Message<MessageId extends string = string> {
  messageId: MessageId;
  /** Fills the message's `{{placeholders}}`. */
  data?: Record<string, string | number>;
}

export interface Suggestion<MessageId extends string = string> extends Message<MessageId> {
  edits: TextEdit[];
}

export interface Finding<MessageId extends string = string> extends Message<MessageId> {
  at: Range;
  /** Only for edits that keep every request byte. Anything else is a suggestion. */
  fix?: TextEdit[];
  suggestions?: Suggestion<MessageId>[];
  /** From source to sink. */
  trace?: TraceStep[];
  impact?: Impact;
  /** The number of characters of constant text that the source shows behind the change. */
  followingLength?: number;
}

export type Severity = "error" | "warn" | "off";

/** A host-independent rule, which maps the model of a file to findings. */
export interface Rule<MessageId extends string = string, Options extends object = object> {
  name: string;
  description: string;
  /** Its severity in the `recommended` preset. `strict` makes every rule an error. */
  recommended: Severity;
  messages: Record<MessageId, string>;
  fixable?: boolean;
  hasSuggestions?: boolean;
  options?: {
    /** The JSON Schema of each option. */
    properties: Record<keyof Options, object>;
    defaults: Options;
    /** The options that the `strict` preset sets. */
    strictOptions?: Partial<Options>;
  };
  /** False only if the rule can have no finding in `text`, which is then not parsed. Defaults to `mayContainTools`. */
  prefilter?(text: SearchableText, project: Project, path: string): boolean;
  check(model: FileModel, options: Options): Finding<MessageId>[];
}

export function defineRule<MessageId extends string, Options extends object = object>(
  rule: Rule<MessageId, Options>,
): Rule {
  return rule as Rule;
}
