/** A guess from a name. It decides only what the code leaves open, and never overrides a traced value. */
export interface Heuristic {
  /** Matched against the name's lowercase words, joined by spaces: `getMCPTools` is `get mcp tools`. */
  pattern: RegExp;
  /** Names that match. A test holds each against `pattern`. */
  examples: string[];
  /** What a match decides, for the table in docs/analysis.md. */
  decision: string;
}

/** Every guess from a name that the analysis makes. */
export const HEURISTICS = {
  "tool-list": {
    pattern:
      /(?<!^(?:use|enable|with|include|allow|has|no|disable|skip|is|supports|should|can|max|num|dev) )(?<!\b(?:used|called|executed|pending|running|run|execute|call|invoke|handle|with|using) )\b(?:tools(?! (?:used|called|executed))|toolset|toolkit|toolbox|tool (?:set|list|catalog|def(?:inition)?s|specs|schemas|map|names|constructors|classes)|(?:function|tool) declarations)\b/,
    examples: ["buildTools", "TOOL_DEFINITIONS", "enabledToolNames"],
    decision: "A function, variable or field may hold a tool list",
  },
  tool: {
    pattern:
      /\b(?:tool(?: (?:def(?:inition)?|spec|schema|union|param|interface|base))?|function declaration)$|^definition$/,
    examples: ["searchTool", "BaseTool", "ToolDefinition"],
    decision: "A class, type or variable that cannot be read is a tool",
  },
  "tool-wrapper": {
    pattern: /^(?:tool|(?:define|create|make|build|new)(?: \w+){0,4} tool|tool (?:define|create|make))$/,
    examples: ["defineTool", "createPageTool", "Tool.define"],
    decision: "A call's argument is a definition, if it has a description and a schema or handler",
  },
  schema: {
    pattern: /\b(?:schemas?|param(?:eter)?s?)\b|. (?:args|input|shape)$/,
    examples: ["searchSchema", "SEARCH_PARAMS", "SearchArgs"],
    decision: "A value that cannot be read is a schema",
  },
  "system-prompt": {
    pattern:
      /\b(?:system|sys|agent|base) (?:prompts?|instructions?)\b|^(?:build|get|create|make) system (?:message|role|content|blocks)\b/,
    examples: ["buildSystemPrompt", "SYSTEM_INSTRUCTION"],
    decision: "A function, variable or field holds a system prompt",
  },
  history: {
    pattern: /\b(?:messages|msgs|history|transcript)$|^conversation$/,
    examples: ["messages", "chatHistory"],
    decision: "A list holds a conversation, so it changes with each turn",
  },
  turn: {
    pattern:
      /\b(?:(?<!(?:json|tool|code|override|strict|debug|dev|test|stream|auth|output|display|cache|transport|legacy) )mode|phase|turn|step|iteration|intent|(?<!ask )question|(?:is|in) planning|todos?|(?:activated|unlocked|relevant) tools|tokens used|(?:context|token) usage|remaining (?:steps|turns|tokens)|(?:last|latest|current|user) (?:message|prompt|query|input|text)|message s?id)(?: (?:number|count|index|slug|name|enabled|only))?$|^(?:prompt|query|message|state)$/,
    examples: ["approvalMode", "stepNumber", "lastMessage"],
    decision: "An unknown value changes with each turn",
  },
  "turn-text": {
    pattern:
      /\b(?:(?:current|active|selected|open|visible) (?:page|files?|tabs?|url|view|screen|document|text)|(?:recalled|relevant|retrieved) \w+|memories|git (?:status|diff)|checklist|page (?:url|title)|(?:page|browsing|editor|ide) (?:context|state)|current (?:date )?time)$|^(?:page|selection)$/,
    examples: ["activeFile", "relevantMemories", "gitStatus"],
    decision: "An unknown text changes with each turn",
  },
  user: {
    pattern:
      /^(?:(?:current|is) )?(?:user|admin|tenant|account|customer|session|chat)(?: (?:id|name|email|role))?$|^(?:permissions|scopes|username|roles?)$/,
    examples: ["user", "isAdmin", "sessionId"],
    decision: "An unknown value differs between users",
  },
  settings: {
    pattern:
      /\b(?:config(?:uration)?s?|cfg|conf|settings|preferences|flags|deps|dependencies|capabilities|features|argv|cli args)$|^supports /,
    examples: ["config", "featureFlags", "supportsImages"],
    decision: "An unknown value, or state of unknown purpose, is a setting of the deployment",
  },
  options: {
    pattern: /\b(?:options?|opts|args|props|params|init)$/,
    examples: ["options", "SearchToolOptions"],
    decision: "A parameter with no visible caller configures what its function makes",
  },
  registrar: {
    pattern: /^(?:register|add tool)\b/,
    examples: ["register", "registerFunction", "addTool"],
    decision: "A call in a loop over tools adds each to a server",
  },
  model: {
    pattern: /\bmodel(?: (?:id|name|info|instance))?$|^(?:(?:llm|ai|api|model) )?provider (?:id|type)$/,
    examples: ["model", "selectedModelId"],
    decision: "A value names the model. Caches are per model, so it counts as constant",
  },
  initializer: {
    pattern:
      /^(?:main|start(?: (?:up|server|app))?)$|^(?:init|initiali[sz]e|setup|set up|boot|bootstrap|configure|load|connect|register|discover|ensure|install|dispose|shutdown|close|destroy)\b|^activate$/,
    examples: ["initialize", "loadPlugins", "connect"],
    decision: "A function runs outside a conversation, unless a tool handler or an agent loop calls it",
  },
  cache: {
    pattern: /\b(?:cached?|memo(?:ized)?)\b/,
    examples: ["toolCache", "cachedText"],
    decision: "A write only stores what would be computed anyway, so it is not state",
  },
  observer: {
    pattern:
      /^(?:console|log|debug|trace|info|warn|error|span|tracer|telemetry|analytics|metrics|json|emit)$|^(?:log|track|capture|count|estimate|record|render|print|display|show|write|post message|set(?: \w+){0,3} state)\b|\b(?:logger|hash|fingerprint|signature)\b/,
    examples: ["logger", "countTokens", "renderTable"],
    decision: "A call only displays, stores or measures its argument",
  },
  mcp: {
    pattern: /\b(?:mcp|remote)\b/,
    examples: ["mcpTools", "McpClient"],
    decision: "An unknown list arrives from a server at run time",
  },
  "identity-key": {
    pattern: /^$|\b(?:name|id|slug|key|path|uri|url|name of)$/,
    examples: ["name", "toolId", "slug"],
    decision: "A sort key cannot tie",
  },
  "rank-key": {
    pattern: /\b(?:index|order|rank|position|seq(?:uence)?|(?:created|registered|added) at)\b/,
    examples: ["indexOf", "sortOrder", "createdAt"],
    decision: "A sort key is a pinned rank",
  },
  "score-key": {
    pattern:
      /\b(?:scores?|relevance|similarity|usage|use[ds]|counts?|calls|freq(?:uency)?|recen(?:t|cy)|time(?:stamp)?|date|updated|distance|hits|popularity|latency)\b/,
    examples: ["score", "lastUsedAt", "useCounts"],
    decision: "A sort key is a ranking that changes",
  },
  "tier-key": {
    pattern: /\b(?:remote|mcp|built ?in|tier|origin|source|kind|external|local|core|native|priority|number)\b|^is /,
    examples: ["isRemote", "source", "priority"],
    decision: "A sort key only groups tools, and keeps the order within each group",
  },
  "distinctive-member": {
    pattern: / /,
    examples: ["getApprovalMode"],
    decision: "A method with a name of several words is the one that is called on an unresolved receiver",
  },
  "model-call": {
    pattern:
      /^(?:invoke|chat|complete|completion|converse|(?:stream|generate)(?: (?:text|chat|content|content stream|response|answer|reply|completion))?|create (?:message|(?:chat )?completion)|chat (?:stream|completion)|send request|(?:call|query|ask) (?:llm|model|api))$/,
    examples: ["chat", "createMessage", "callLLM"],
    decision: "A call of a project's own client sends the history that it is given",
  },
  "store-call": {
    pattern:
      /^(?:set|save|store|persist|replace|overwrite|update|add|append|insert)(?:$|(?: \w+){0,3} (?:messages?|history|conversation|chat|session|state|transcript)\b)/,
    examples: ["setMessages", "saveChatHistory", "append"],
    decision: "A call whose result is unused stores the messages that it is given",
  },
  "side-request": {
    pattern:
      /\b(?:summar\w+|recap|compaction|condense|classif\w+|routing|titles?|suggest\w*|detect\w*|extract\w*|judge|json)\b|^(?:compact|compress|wrap up)$/,
    examples: ["summarizeHistory", "ClassifierStrategy", "compact"],
    decision: "A function or class makes a request beside the conversation, such as a summary or a classification",
  },
} satisfies Record<string, Heuristic>;

export type HeuristicId = keyof typeof HEURISTICS;

const MAX_NAME_LENGTH = 100;
const MAX_CACHED_NAMES = 50_000;
const wordsByName = new Map<string, string>();

function splitWords(name: string): string {
  let words = wordsByName.get(name);
  if (words !== undefined) return words;
  if (wordsByName.size === MAX_CACHED_NAMES) wordsByName.clear();
  words = (name.slice(-MAX_NAME_LENGTH).match(/[A-Z]?[a-z\d]+|[A-Z]{1,100}(?![a-z])/g) ?? []).join(" ").toLowerCase();
  wordsByName.set(name, words);
  return words;
}

export function matchesHeuristic(id: HeuristicId, name: string | undefined): boolean {
  return name !== undefined && HEURISTICS[id].pattern.test(splitWords(name));
}
