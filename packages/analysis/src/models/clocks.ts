import { getExpressionName, getNumberValue, getOption } from "../ast/expressions.ts";
import { resolveInitializer } from "../ast/initializers.ts";
import { getCalleeName, getReceiver, getStringValue, isCall } from "../ast/nodes.ts";
import type { CallNode, Node } from "../ast/nodes.ts";

const YEAR_OR_ZONE_MEMBERS =
  /^(?:get(?:UTC)?(?:Full)?Year|year|getTimezoneOffset|utcOffset|timeZoneId|zoneName|resolvedOptions)$/;
const DAY_MEMBERS =
  /^(?:toDateString|toISODate|toPlainDate|get(?:UTC)?(?:Date|Day|Month)|day|month|weekday(?:Long|Short)?|startOf(?:Day|Week|Month))$/;
const TIME_OPTIONS = ["hour", "minute", "second", "timeStyle"];
const DAY_OPTIONS = ["day", "month", "weekday", "dateStyle"];
/** The lengths of `2030` and `2030-01-31` at the start of an ISO timestamp. */
const ISO_LENGTHS = { year: 4, day: 10 };

export type ClockResolution = "year" | "day";

function getOptionsResolution(argument: Node | undefined, fallback?: ClockResolution): ClockResolution | undefined {
  const hasAny = (keys: string[]): boolean => keys.some((key) => getOption(argument, key));
  if (hasAny(TIME_OPTIONS)) return undefined;
  return hasAny(DAY_OPTIONS) ? "day" : hasAny(["year"]) ? "year" : fallback;
}

/** For a pattern of date-fns, Luxon or Day.js. Quoted text in it is no token. */
function getPatternResolution(pattern: string): ClockResolution | undefined {
  const tokens = pattern.replace(/'[^']{0,50}'|\[[^\]]{0,50}\]/g, "");
  if (/[HhkmsSpTtXx]/.test(tokens)) return undefined;
  return /[MDdEeLPWw]/.test(tokens) ? "day" : "year";
}

function getFormatResolution(call: CallNode): ClockResolution | undefined {
  const receiver = getReceiver(call);
  const formatter = receiver && resolveInitializer(receiver);
  if (isCall(formatter) && getCalleeName(formatter) === "DateTimeFormat") {
    return getOptionsResolution(formatter.arguments[1], "day");
  }
  const pattern = call.arguments.map((argument) => getStringValue(resolveInitializer(argument))).findLast(Boolean);
  return pattern === undefined ? undefined : getPatternResolution(pattern);
}

function isIsoTimestamp(node: Node | undefined): boolean {
  return node !== undefined && /^(?:toISOString|toJSON|toISO)$/.test(getExpressionName(resolveInitializer(node)) ?? "");
}

/** Whether `call` is `text.split("T")`, whose first part is the date of an ISO timestamp. */
export function splitsAtTime(call: Node): boolean {
  return isCall(call) && getCalleeName(call) === "split" && getStringValue(call.arguments[0]) === "T";
}

/** The unit that `node` reduces a time to, if it drops the time of day. The year stands for the time zone too. */
export function getClockResolution(node: Node): ClockResolution | undefined {
  const name = getExpressionName(node) ?? "";
  if (YEAR_OR_ZONE_MEMBERS.test(name)) return "year";
  if (DAY_MEMBERS.test(name)) return "day";
  if (!isCall(node)) return undefined;
  if (name === "toLocaleDateString") return getOptionsResolution(node.arguments[1], "day");
  if (name === "toLocaleString") return getOptionsResolution(node.arguments[1]);
  if (/^(?:format|toFormat|formatToParts|formatInTimeZone)$/.test(name)) return getFormatResolution(node);
  if (!/^(?:slice|substring|substr)$/.test(name) || !isIsoTimestamp(getReceiver(node))) return undefined;
  const end = getNumberValue(node.arguments[1]) ?? Infinity;
  return end <= ISO_LENGTHS.year ? "year" : end <= ISO_LENGTHS.day ? "day" : undefined;
}
