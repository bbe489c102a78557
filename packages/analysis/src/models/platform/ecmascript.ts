import { createSources, prefixNames } from "../flow-model.ts";
import type { FlowModel } from "../flow-model.ts";

export const ecmascript: FlowModel = {
  sources: [
    ...createSources("clock", [
      ...prefixNames(":", "Date() Date.now() performance.now()"),
      ...prefixNames(":Temporal.Now.", "instant() zonedDateTimeISO() plainDateTimeISO() plainTimeISO()"),
      ...prefixNames(":Intl.DateTimeFormat().", "format() formatToParts()"),
    ]),
    ...createSources("date", [":Temporal.Now.plainDateISO()"]),
    ...createSources("random", prefixNames(":", "Math.random() crypto.randomUUID() crypto.getRandomValues()")),
  ],
  transfers: {
    identity: prefixNames(
      ":",
      "Object.freeze() Array.fromAsync() Iterator.from() Set() Promise.all() Promise.resolve() structuredClone() JSON.parse()",
    ),
    merge: [":Object.assign()", ":Iterator.concat()"],
    keys: [":Object.keys()"],
    values: [":Object.values()"],
    entries: [":Object.entries()"],
    "from-entries": [":Object.fromEntries()", ":Map()"],
    settled: [":Promise.allSettled()"],
    map: [":Array.from()"],
    text: prefixNames(
      ":",
      "String Number Boolean BigInt Date URL RegExp parseInt parseFloat encodeURI encodeURIComponent btoa isNaN JSON Math Intl Buffer Object.hasOwn",
    ),
    constant: prefixNames(":", "Array() Array.isArray() Object.create() Error() Symbol()"),
  },
};
