import { getConcatenatedOperands, getNumberValue, getOption } from "../ast/expressions.ts";
import { resolveInitializer, resolveObjectLiteral } from "../ast/initializers.ts";
import {
  getCalleeName,
  getMemberPath,
  getPropertyName,
  getReceiver,
  getStringValue,
  isCall,
  isFunction,
  someNode,
} from "../ast/nodes.ts";
import type { CallNode, Node } from "../ast/nodes.ts";
import { getSourceFile } from "../ast/source-file.ts";
import { matchesHeuristic } from "../heuristics/heuristics.ts";
import { LISTING_METHOD } from "./sdk-models.ts";

/** Where a listing or a query result keeps its list. `0` is that of mysql2's `[rows, fields]`. */
export const LIST_FIELDS = /^(?:tools|resources|prompts|rows|data|results?|recordset|items|value|0)$/;

/** Methods after which a query has an order, or at most one row. */
const ORDERING_METHODS = /^(?:orderBy|order|sort|sortBy|first|get|one|single|maybeSingle|executeTakeFirst\w*|count)$/;
const SQL_METHODS = /^(?:query|prepare|execute|all|any|many|raw|unsafe|\$queryRaw\w*)$/;
const INTERPOLATION = " ? ";

/** The text of a string, template or concatenation, with `INTERPOLATION` for each part that is not constant. */
function getApproximateText(node: Node): string {
  const value = resolveInitializer(node);
  if (value.type === "BinaryExpression" && value.operator === "+") {
    return getConcatenatedOperands(value).map(getApproximateText).join("");
  }
  if (value.type !== "TemplateLiteral") return getStringValue(value) ?? INTERPOLATION;
  const getPart = (expression: Node | undefined): string =>
    expression ? (getStringValue(resolveInitializer(expression)) ?? INTERPOLATION) : "";
  return value.quasis.map((quasi, index) => quasi.value.raw + getPart(value.expressions[index])).join("");
}

/** What the SQL in `node` gives: rows in no order, a total that changes with the table, or something else. */
export function classifySql(node: Node): "rows" | "live" | "other" | undefined {
  const sql = getApproximateText(node).toLowerCase().split(/\s+/).join(" ").trim();
  if (!/^\(?(?:select|with) /.test(sql) || !sql.includes(" from ")) return undefined;
  if (/^select (?:count|sum|min|max|avg) ?\(/.test(sql) && !/\b(?:group by|over|union)\b/.test(sql)) return "live";
  // A value follows an operator, so any other interpolation at the end may be an ORDER BY.
  const endsInFragment = sql.endsWith(" ?") && !/(?:[=<>(,]|\b(?:i?like|in|limit|offset)) \?$/.test(sql);
  return endsInFragment || /\border by\b|\blimit 1\b|\bwhere id ?=/.test(sql) ? "other" : "rows";
}

function asksForNoOrder(argument: Node): boolean {
  const options = resolveInitializer(argument);
  if (options.type !== "ObjectExpression") return false;
  const isLimitedToOne = ["take", "limit"].some((key) => getNumberValue(getOption(options, key)) === 1);
  const mayOrder = (property: Node): boolean => /^(?:order|orderBy|sort|)$/.test(getPropertyName(property) ?? "");
  return !isLimitedToOne && !options.properties.some(mayOrder);
}

/** The calls of a method chain, from the first to `call`. */
function getCallChain(call: CallNode): CallNode[] {
  const receiver = getReceiver(call);
  const previous = receiver && resolveInitializer(receiver);
  return isCall(previous) ? [...getCallChain(previous), call] : [call];
}

function isUnorderedQueryStart(call: CallNode, methods: string[], module: string | undefined): boolean {
  const [method, [first]] = [getCalleeName(call), call.arguments];
  const isRepository = /repo/i.test(getMemberPath(call.callee).at(-2) ?? "");
  if (method === "findMany" || method === "findAll" || (method === "find" && isRepository)) {
    return !first || asksForNoOrder(first);
  }
  if (method === "find") {
    const isMongo = module === "mongoose" || methods.includes("toArray") || methods.includes("lean");
    return isMongo && !isFunction(first) && call.arguments.slice(1).every(asksForNoOrder) && call.arguments.length < 3;
  }
  // Kysely, then Drizzle and Supabase, then Knex.
  if (method === "selectFrom") return true;
  return (
    method === "select" && (methods.includes("from") || module === "knex" || /^(?:db|knex|trx)$/.test(methods[0] ?? ""))
  );
}

/** What a chain of database calls that ends in `call` gives, if it is a source. `module` is the client's package. */
export function classifyQuery(call: CallNode, module: string | undefined): "rows" | "live" | undefined {
  const chain = getCallChain(call);
  const methods = chain.map(getCalleeName);
  const kinds = chain.map((link) => {
    const [first] = link.arguments;
    if (first && SQL_METHODS.test(getCalleeName(link))) return classifySql(getOption(first, "text") ?? first);
    return isUnorderedQueryStart(link, methods, module) ? "rows" : undefined;
  });
  if (kinds.includes("live")) return "live";
  const isOrdered = (link: CallNode): boolean =>
    ORDERING_METHODS.test(getCalleeName(link)) ||
    (/^(?:limit|take)$/.test(getCalleeName(link)) && getNumberValue(link.arguments[0]) === 1);
  return kinds.includes("rows") && !chain.slice(kinds.indexOf("rows")).some(isOrdered) ? "rows" : undefined;
}

/** The relation `key`, if Prisma's `include` or Drizzle's `with` fetches it beside one row and asks for no order. */
export function findUnorderedRelation(call: CallNode, key: string): Node | undefined {
  if (!/^find(?:Unique|First)(?:OrThrow)?$/.test(getCalleeName(call))) return undefined;
  const [options] = call.arguments;
  const relation = getOption(getOption(options, "include") ?? getOption(options, "with"), key);
  return relation && (relation.type === "Literal" || asksForNoOrder(relation)) ? (relation.parent as Node) : undefined;
}

/** Whether `call`, which was not resolved to the project's own code, asks an MCP server for a list. */
export function isMcpListing(call: CallNode, module: string | undefined): boolean {
  const [method, [first, second]] = [getCalleeName(call), call.arguments];
  if (method === "request") return getStringValue(getOption(first, "method")) === "tools/list";
  if (method === "fetch") {
    const body = getOption(second, "body");
    return !!body && someNode(resolveInitializer(body), (node) => getStringValue(node) === "tools/list");
  }
  if (method === LISTING_METHOD) return true;
  const isMcp = [module?.replace("modelcontextprotocol", "mcp"), ...getMemberPath(call.callee)].some((name) =>
    matchesHeuristic("mcp", name),
  );
  return isMcp && /^(?:tools|listResources|listPrompts)$/.test(method);
}

/** Whether a listing has a fixed order: it asks for one tool by name, or its server is in the same process. */
export function hasFixedOrder(listing: Node): boolean {
  const schemas = isCall(listing) ? resolveObjectLiteral(getOption(listing.arguments[0], "schemas")) : undefined;
  if (schemas?.properties.length === 1 && schemas.properties[0]?.type === "Property") return true;
  return getSourceFile(listing).getIdentifiers("createLinkedPair").length > 0;
}
