import type { SearchableText } from "../../text/searchable-text.ts";

/** Part of a history's name or type, or the field that every message has. */
const HISTORY =
  /[mM]essages|[mM]sgs|[hH]istory|[tT]ranscript|[cC]onversation|Message(?:Param)?[[>]|Input(?:Item|\b)|\brole\b/;
/** An index from the end, a removal, a reversal or a loop that is ended by a budget. */
const MOVING_BOUNDARY =
  /\blength\s*-|\.(?:slice|at)\([^()]{0,40}-|\.(?:shift|splice|findLast\w{0,5}|lastIndexOf|reverse|toReversed)\b|\btakeRight\b/;
const CONTENT_EDIT = /\b(?:content|parts|text|output|result)\s*[+:=,]/;
/** What may join a content edit: a budget, a truncation or a stored user message. */
const EDIT_CONTEXT = /\bwhile\b|\bbreak\b|\.(?:slice|substring)\b|["'`]user["'`]/;
const ROLE_OR_TYPE = /\brole\b|Message(?:Param)?[[>]|\bmessages\b/;
const USER_ROLE = /["'`]user["'`]/;
const LEADING_ELEMENT = /\bunshift\b|,\s{0,200}\.\.\./;
const LIBRARY_CALL = /[a-z](?:Messages|History)\s*[(<]/;
const WORKSPACE_IMPORT = /\{[^{}]{0,2000}[a-z](?:Messages|History)\b[^{}]{0,2000}\}\s*from\s*["'][^.]/;
const QUERY = [/message/i, /\b(?:limit|take|LIMIT)\b/, /\b(?:desc|DESC|ascending)\b|:\s*-1\b/];
const FILE_BLOCK = [
  /\btype:\s*["'`](?:input_)?(?:image|file|document)|\.\.\.\w{1,40},\s*(?:url|image)\b/,
  /\b(?:url|image|image_url|file_url|fileUri)\s*[:,}]/,
];
const CLOCK_OR_RANDOM = /\bDate\b|\bnow\b|[rR]andom|uuid|nanoid|ulid|cuid|generateId|dayjs|moment/;
const BLOCK =
  /\brole\b|\btype:\s*["'`](?:input_)?(?:text|image|file|document)|\.\.\.\w{1,40},\s*(?:content|parts|text)\b/;

const CLAUSES = [
  [HISTORY, MOVING_BOUNDARY],
  [ROLE_OR_TYPE, CONTENT_EDIT, EDIT_CONTEXT],
  [LIBRARY_CALL, WORKSPACE_IMPORT],
  [USER_ROLE, LEADING_ELEMENT],
  QUERY,
  FILE_BLOCK,
  [BLOCK, CLOCK_OR_RANDOM],
];

/** False for text in which `checkHistories` has no anchor. */
export function mayContainHistories({ text }: SearchableText): boolean {
  return CLAUSES.some((clause) => clause.every((pattern) => pattern.test(text)));
}
