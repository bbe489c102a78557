/**
 * Decides from a file's text whether it needs parsing. Each clause lists the words that a file must contain for one
 * kind of anchor to be found in it. A clause may pass too much, but never too little.
 */
import { MUTATING_METHODS } from "./ast/mutations.ts";
import { memoize } from "./memoize.ts";
import { getFlowRows } from "./models/flow-rows.ts";
import { AGENT_CONFIGURATION_TYPE } from "./models/hosts/opencode.ts";
import { AGENT_METHODS } from "./models/requests.ts";
import {
  ACTIVE_TOOLS_KEYS,
  getRowNames,
  HISTORY_KEYS,
  MARKER_KEYS,
  MODEL_KEYS,
  SCHEMA_KEYS,
  SDK_ENTRIES,
  STEP_HOOK_KEYS,
  SYSTEM_KEYS,
  EXAMPLE_KEYS,
  TOOL_SCHEMA_KEYS,
} from "./models/sdk-models.ts";
import type { SdkModel } from "./models/sdk-models.ts";
import { LIST_MUTATORS, MAY_WRITE_TOOLS, SCHEMA_FIELDS, SERIALIZED_FIELDS } from "./models/writes.ts";
import type { Config } from "./project/config.ts";
import type { SearchableText } from "./text/searchable-text.ts";
import { matchNames, matchWords, TextMatcher } from "./text/text-matcher.ts";
import type { Clause, Term } from "./text/text-matcher.ts";
import { CALLED, CAST, joinAlternatives, MEMBER, NAME_TAIL, QUOTE, QUOTED } from "./text/word-pattern.ts";
import type { WordContext } from "./text/word-pattern.ts";

const { raw } = String;

const ASSIGNMENT = raw`(?:[-+*/%]|\?\?|\|\||&&)?=(?![=>])|\+\+`;
const DOT = raw`\??\.`;

/** The key of an object literal. Unlike an interface's member, it follows a brace or a comma. */
const OBJECT_KEY: WordContext[] = [{ before: "[{,]", after: "[:,}(]" }, QUOTED];
/** The key of an object literal, or a class member that has a value. */
const ANY_KEY: WordContext[] = [{ after: "[:,}=(!<]" }, { after: raw`\? [(=]|:[^=;]{0,300}=` }, QUOTED];
/** A name that is declared or assigned. */
const DECLARED: WordContext[] = [
  { before: raw`\b(?:const|let|var|function|async|get|static|public|private|protected|override|default)` },
  { after: raw`=(?![=>])|[?|]{2}=|${QUOTE}?:` },
  { before: "[{},;*#]", after: "[(<]" },
];

const matchKeys = (...words: string[]): Term => matchWords(words, ...ANY_KEY);
const matchFields = (...words: string[]): Term => matchWords(words, ...OBJECT_KEY);
const matchMethods = (...words: string[]): Term => matchWords(words, { ...MEMBER, ...CALLED }, QUOTED);

function matchPackages(models: SdkModel[]): Term {
  const sources = models.map(({ packages }) => packages.source.replace("^", "").replaceAll("$", QUOTE));
  return { pattern: new RegExp(QUOTE + joinAlternatives(sources)) };
}

const MODELS = SDK_ENTRIES.map(([, model]) => model);
const ANY_PACKAGE = matchPackages(MODELS);

/** One clause for each library: its package in quotes, and one of the names that `getNames` selects. */
function createImportClauses(getNames: (model: SdkModel) => string[]): Clause[] {
  return MODELS.map((model) => [ANY_PACKAGE, matchPackages([model]), matchWords(getNames(model))]);
}

function createMethodClause(path: string): Clause {
  const names = path.split(".");
  const owners = names.slice(0, -1).map((name) => matchWords([name], { after: raw`${DOT}|\)|${CAST}` }, QUOTED));
  return [...owners, matchMethods(...names.slice(-1))];
}

/** One clause for each sink row of the built-in models and of `config` whose role passes `hasRole`. */
function createSinkClauses(config: Config, hasRole: (role: string) => boolean): Clause[] {
  const rows = [...getFlowRows(config).sinks.values()].flat().filter(({ role }) => hasRole(role));
  return [...new Set(rows.map(({ name }) => name))].map((name) =>
    name.includes(".") && name.endsWith("()")
      ? createMethodClause(name.slice(0, -2))
      : [matchWords([name.replace("()", "")])],
  );
}

const DESCRIPTION = matchKeys("description");
/** A cheap term that leads the clauses about names, so that most texts are scanned once for all of them. */
const TOOL_WORD: Term = { pattern: /tool|declaration/i };
const LEADING_SPREAD: Term = { pattern: /\{\s*(?:\.\.\.|\/[/*])/ };

const REQUESTS: Clause[] = [
  ...MODELS.flatMap(({ methods = {} }) => Object.keys(methods).map(createMethodClause)),
  ...createImportClauses(({ functions, clientMethods }) => [functions, clientMethods].flatMap(getRowNames)),
  [matchFields("tools", "functionDeclarations", "disallowedTools", ...ACTIVE_TOOLS_KEYS)],
  [matchKeys(...STEP_HOOK_KEYS)],
  [matchFields(...MODEL_KEYS), matchFields(...HISTORY_KEYS), matchWords(["stringify"], { after: raw`\( [({]` })],
  [matchMethods(...AGENT_METHODS), matchFields("toolsets", "clientTools")],
  [matchMethods("setRequestHandler"), { pattern: /ListToolsRequestSchema|tools\/list/ }],
];

const STRING = joinAlternatives([...`"'\``].map((quote) => raw`${quote}(?:[^${quote}\\]|\\[^])*${quote}`));

const DEFINITIONS: Clause[] = [
  [matchKeys(...TOOL_SCHEMA_KEYS, "toolSpec")],
  [DESCRIPTION, matchKeys("parameters", "schema")],
  [matchWords(["function"], { before: `: ${QUOTE}`, after: QUOTE }), matchKeys("description", ...SCHEMA_KEYS)],
  ...createImportClauses(({ helpers, types = [] }) => [...getRowNames(helpers), ...types]),
  [matchMethods("registerTool", "addTool", "tool")],
  [DESCRIPTION, TOOL_WORD, matchNames(raw`\btool|\b(?:define|create|make|build|new)${NAME_TAIL}Tool`, CALLED)],
  [DESCRIPTION, matchWords(["Tool"], { after: raw`${DOT} define|create|make` })],
  [TOOL_WORD, matchNames(`Tool${NAME_TAIL}`, { before: "class|extends" }, { ...MEMBER, after: raw`[{<]|implements` })],
  // A name and a description, and then a schema.
  [matchWords(["super"], { after: raw`\( ${STRING} , ${STRING} [,+]|${CAST}` })],
  [matchFields("server_label")],
  [matchFields("getDescription", "getToolDescription"), matchFields(...SCHEMA_KEYS)],
  // A copy of a tool that replaces some of its fields.
  [matchFields("description", ...EXAMPLE_KEYS, "parameters", "schema"), LEADING_SPREAD],
  [TOOL_WORD, matchFields("name"), LEADING_SPREAD],
  [matchWords(["asTool", "handoff"]), { pattern: /isEnabled|toolDescription/ }],
];

const LIST_SUFFIX = "_?(?:set|kit|box|list|catalog|def(?:inition)?s|specs|schemas|map|names|constructors|classes)";
const TOOL_LIST_NAME = raw`(?:(?i:tool(?-i:s(?![a-z])|S)|tool(?:${LIST_SUFFIX})|declarations))${NAME_TAIL}`;
const LIST_TYPE_END: WordContext[] = [{ after: raw`\[ \]` }, { after: "[<>]" }];

const TOOL_LISTS: Clause[] = [
  [matchNames(TOOL_LIST_NAME, ...DECLARED)],
  [{ pattern: new RegExp(raw`tools(?<=${QUOTE}[\w./-]{5,80})[\w./-]{0,80}${QUOTE}\s*[:/]`) }],
  // The types `Tool[]`, `Record<string, Tool>` and `ToolSet`.
  [matchNames("Tool(?:Def(?:inition)?|Spec|Schema|Union|Param|Interface|Base)?|Declaration", ...LIST_TYPE_END)],
  [matchNames("ToolSet")],
  // A loop that registers each element of a list, by a method's name or through a computed member.
  [matchNames(TOOL_LIST_NAME), matchNames(raw`\b_?(?:register|add_?[tT]ool)${NAME_TAIL}`, CALLED)],
  [matchNames(TOOL_LIST_NAME), { pattern: /\]\((?<=[\w$]\[[\w$.]{1,80}\]\()/ }],
];

const MUTATOR = joinAlternatives([...MUTATING_METHODS]);
/** A name that is written, or whose member may be. */
const WRITTEN: WordContext[] = [
  { ...MEMBER, after: ASSIGNMENT },
  { after: raw`\[|${CAST}` },
  { after: raw`${DOT} ${MUTATOR} \(` },
  { after: raw`${DOT} [\w$#]+ ${ASSIGNMENT}|[.[]|${CAST}` },
];

const WRITES: Clause[] = [
  [matchWords(["name"], { ...MEMBER, after: ASSIGNMENT }), matchNames(TOOL_LIST_NAME, { after: raw`${DOT}|\)` })],
  [matchWords(["assign", "merge"], { after: raw`\( [\w$]+ ,` })],
  [matchWords(LIST_MUTATORS), matchNames(TOOL_LIST_NAME, { after: `${DOT} ${MUTATOR}` }, { after: CAST })],
  [matchNames(TOOL_LIST_NAME, { before: "delete" }, { after: raw`\. [\w$]+ ${ASSIGNMENT}` })],
  [matchWords(SERIALIZED_FIELDS, ...WRITTEN.map((context) => ({ ...context, ...MEMBER })))],
  // A variable named `args` is a command line or a call's input.
  [
    matchWords(
      SERIALIZED_FIELDS.filter((name) => name !== "args"),
      ...WRITTEN,
    ),
  ],
  [
    matchWords(["delete", "assign", "defineProperty"], {
      after: raw`[^;=]{0,200}?\b${joinAlternatives(SERIALIZED_FIELDS)}\b`,
    }),
  ],
  [matchWords(SCHEMA_FIELDS, ...WRITTEN), matchNames(`(?:[sS]chema|SCHEMA)${NAME_TAIL}`, ...DECLARED)],
];

const HISTORY_NAME = "[mM]essages|[mM]sgs|[hH]istory|[tT]ranscript|conversation";

const SIDE_REQUESTS: Clause[] = [
  [matchWords(["delete"], { after: raw`[\w$]+ \. tools` })],
  // A fork: `copy.messages = original.messages`.
  [matchWords(["new"]), matchNames(HISTORY_NAME, { before: raw`[\w$]+(?<!\bthis) \.`, after: "=(?!=)" })],
  // A tool list that is passed to a project's own client.
  [matchNames(TOOL_LIST_NAME, { before: "[,.]", after: "[,()]" }), matchNames(HISTORY_NAME, { after: "[,\\]]" })],
];

const PROMPTS: Clause[] = [
  [
    matchNames(
      raw`(?i:(?:prompt|instruction)(?<=(?:sys(?:tem)?|agent|base)_?(?:prompt|instruction))|system_?(?:message|role|content|blocks))${NAME_TAIL}`,
      ...DECLARED,
      ...OBJECT_KEY,
      { before: "namespace|class|<" },
    ),
  ],
  [matchFields(...SYSTEM_KEYS), matchFields(...HISTORY_KEYS, ...MODEL_KEYS)],
  [matchWords([AGENT_CONFIGURATION_TYPE]), matchFields("prompt")],
  [matchWords(["role"]), matchWords(["system", "developer"], { before: `: ${QUOTE}`, after: QUOTE })],
  [matchWords([...MARKER_KEYS, "prompt_cache_key", "promptCacheKey"])],
];

const WRITE_WORD: Term = { pattern: MAY_WRITE_TOOLS };

const getToolMatcher = memoize(
  (config: Config) =>
    new TextMatcher([
      ...DEFINITIONS,
      ...REQUESTS,
      ...createSinkClauses(config, (role) => role !== "system-prompt"),
      ...TOOL_LISTS.map((clause) => [TOOL_WORD, ...clause]),
      [matchWords(["Definition"], ...LIST_TYPE_END)],
      ...WRITES.map((clause) => [WRITE_WORD, ...clause]),
      ...SIDE_REQUESTS,
    ]),
);

const getPromptMatcher = memoize(
  (config: Config) =>
    new TextMatcher([...REQUESTS, ...PROMPTS, ...createSinkClauses(config, (role) => role === "system-prompt")]),
);

const LIST_HOLDER = raw`(?:[tT]ool|TOOL|[dD]eclaration|DECLARATION|Function|FUNCTION|function\B)${NAME_TAIL}`;
const LIST_LITERALS = new TextMatcher([
  [matchNames(LIST_HOLDER, { after: raw`${QUOTE}?[:=] [[{]` }, { after: raw`:[^=;\n]{0,200}= [[{]` })],
  [matchNames(LIST_HOLDER, ...DECLARED), { pattern: /(?:return|=>)[\s(]*[[{/]/ }],
]);

/** False only if `searchable` can hold no tool definition, tool list, request or write to one. */
export function mayContainTools(searchable: SearchableText, config: Config): boolean {
  const isPresent = (name: string): boolean => searchable.text.includes(name);
  return config.wrappers.some(isPresent) || config.builders.some(isPresent) || getToolMatcher(config).test(searchable);
}

/** False only if `searchable` can hold no request, system prompt, cache key or cache marker. */
export function mayContainPrompts(searchable: SearchableText, config: Config): boolean {
  return getPromptMatcher(config).test(searchable);
}

/** Like `mayContainTools`, but also true for a list of imported tools that reaches no known request. */
export function mayContainToolLists(searchable: SearchableText, config: Config): boolean {
  return LIST_LITERALS.test(searchable) || mayContainTools(searchable, config);
}
