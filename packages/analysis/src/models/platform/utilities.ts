import { createSources, prefixNames } from "../flow-model.ts";
import type { FlowModel } from "../flow-model.ts";

/** Libraries for dates, identifiers, settings, files, templates and collections. */
export const utilities: FlowModel = {
  sources: [
    ...createSources("clock", [
      ...["dayjs", "moment", "moment-timezone"].flatMap((name) => prefixNames(`${name}:`, "() utc()")),
      ...prefixNames("luxon:DateTime.", "now() local() utc()"),
    ]),
    ...createSources(
      "date",
      prefixNames("date-fns:", "startOfToday() endOfToday() startOfTomorrow() startOfYesterday()"),
    ),
    ...createSources("random", [
      ...prefixNames("uuid:", "v1() v4() v7()"),
      ...prefixNames("nanoid:", "nanoid() customAlphabet()()"),
      ...prefixNames("lodash:", "random() sample() uniqueId()"),
      ...["ulid:ulid()", "cuid:()", "@paralleldrive/cuid2:createId()", "ai:generateId()"],
    ]),
    ...createSources(
      "environment",
      "commander yargs yargs/yargs minimist mri meow arg cac config envalid @t3-oss/env-core @t3-oss/env-nextjs @nestjs/config"
        .split(" ")
        .map((name) => `${name}:`),
    ),
    ...createSources("directory", [
      ...prefixNames("fast-glob:", "() sync() async() glob() globSync()"),
      ...prefixNames("globby:", "globby() globbySync()"),
      ...["glob", "tinyglobby"].flatMap((name) => prefixNames(`${name}:`, "glob() globSync()")),
    ]),
    ...createSources(
      "live",
      prefixNames("simple-git:", "().status() simpleGit().status() ().diff() simpleGit().diff()"),
    ),
  ],
  sanitizers: [{ name: "prompt-cache-runtime:orderTools()", state: "order" }],
  transfers: {
    identity: [
      ...prefixNames("lodash:", "() chain() cloneDeep() clone() uniq() uniqBy() compact() keyBy() memoize() once()"),
      ...["prompt-cache-runtime:orderTools()", "prompt-cache-runtime:canonicalize()"],
      "@anthropic-ai/sdk/helpers/beta/mcp:mcpTools()",
    ],
    merge: ["lodash:merge()"],
    values: ["lodash:values()"],
    map: ["lodash:map()", "lodash:mapValues()"],
    filter: prefixNames("lodash:", "filter() pickBy() omitBy() omit()"),
    pick: ["lodash:pick()"],
    sort: prefixNames("lodash:", "sortBy() orderBy() shuffle() reverse()"),
    "sort-last": ["ramda:sortBy()", "ramda:sort()"],
    text: [
      ..."dedent ts-dedent outdent common-tags date-fns date-fns-tz js-yaml yaml".split(" ").map((name) => `${name}:`),
      ..."handlebars mustache ejs nunjucks liquidjs dayjs moment luxon".split(" ").map((name) => `${name}:`),
      ...["ai:jsonSchema()", "ai:zodSchema()", "ai:asSchema()", "@ai-sdk/valibot:", "@valibot/to-json-schema:"],
    ],
  },
};
