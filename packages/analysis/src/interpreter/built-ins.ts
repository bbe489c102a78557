import { invoke } from "./calls.ts";
import type { Call } from "./calls.ts";
import {
  asCollection,
  createCollection,
  deriveCollection,
  getElements,
  mapEntry,
  putEntry,
  resolveKey,
} from "./collections.ts";
import {
  chainIterables,
  createView,
  filterList,
  mapList,
  reverseList,
  selectEntries,
  sortList,
} from "./list-methods.ts";
import { readMember } from "./members.ts";
import {
  createConstantThunk,
  createDerived,
  createLiteral,
  createThunk,
  mapUnion,
  UNDEFINED,
  UNKNOWN,
} from "./values.ts";
import type { Collection, Entry, Value } from "./values.ts";

type BuiltIn = (call: Call) => Value;

const getFirstArgument: BuiltIn = ({ args }) => args[0]?.value() ?? UNDEFINED;
const getFirstAsCollection = (call: Call): Collection => asCollection(getFirstArgument(call), call.node, call.frame);
const getFirstElements = (call: Call): Collection => getElements(getFirstArgument(call), call.node, call.frame);

function copyElements(call: Call, shape: Collection["shape"]): Collection {
  const source = getFirstElements(call);
  return deriveCollection(source, call.node, call.frame, source.entries, shape);
}

function collectPairs(call: Call, shape: "record" | "map"): Collection {
  const { node, frame } = call;
  const pairs = getFirstElements(call);
  const entries: Entry[] = [];
  const positions = new Map<string, number>();
  for (const entry of pairs.entries) {
    const readPairElement = (index: string): (() => Value) =>
      createThunk(() => readMember(entry.value(), index, node, frame));
    putEntry(entries, { ...mapEntry(entry, readPairElement("1")), ...resolveKey(readPairElement("0")) }, positions);
  }
  return deriveCollection(pairs, node, frame, entries, shape);
}

function mergeObjects(call: Call): Collection {
  const target = getFirstAsCollection(call);
  const sources = call.args.slice(1).map(({ node, value }) => asCollection(value(), node, call.frame));
  const entries = [...target.entries];
  for (const source of sources) for (const entry of source.entries) putEntry(entries, entry);
  const all = [target, ...sources];
  return {
    ...target,
    entries,
    orderEffects: all.flatMap(({ orderEffects }) => orderEffects),
    tool: all.find(({ tool }) => tool)?.tool,
  };
}

export function deepCopy(value: Value, call: Call): Value {
  if (value.kind === "union") return mapUnion(value, call.frame.context, (member) => deepCopy(member, call));
  if (value.kind !== "collection") return value;
  const entries = value.entries.map((entry) => ({ ...entry, value: createThunk(() => deepCopy(entry.value(), call)) }));
  return { ...value, frame: call.frame, entries };
}

function settleElements(call: Call): Collection {
  const { node, frame } = call;
  const source = getFirstElements(call);
  const createOutcome = ({ value }: Entry): Value =>
    createCollection("record", node, frame, [
      { node, key: "status", value: createConstantThunk(UNKNOWN), guards: [] },
      { node, key: "value", value, guards: [] },
    ]);
  return deriveCollection(
    source,
    node,
    frame,
    source.entries.map((entry) => mapEntry(entry, createConstantThunk(createOutcome(entry)))),
  );
}

function createViewBuiltIn(name: string): BuiltIn {
  return (call) => createView(getFirstAsCollection(call), name, call.node, call.frame);
}

const sortFirstArgument: BuiltIn = (call) => sortList(getFirstAsCollection(call), call.node, call.frame);

/** Ramda takes the list last. */
function reverseArguments(builtIn: BuiltIn): BuiltIn {
  return (call) => (call.args.length > 1 ? builtIn({ ...call, args: call.args.toReversed() }) : UNKNOWN);
}

/** `orderTools` determines the order, which cancels earlier order effects. */
const pinOrder: BuiltIn = (call) => ({ ...getFirstAsCollection(call), orderEffects: [], isMerged: true });

const builtIns: Record<string, BuiltIn> = {
  ":Object.keys": createViewBuiltIn("keys"),
  ":Object.values": createViewBuiltIn("values"),
  ":Object.entries": createViewBuiltIn("entries"),
  ":Object.fromEntries": (call) => collectPairs(call, "record"),
  ":Object.freeze": getFirstArgument,
  ":Object.create": ({ node, frame }) => createCollection("record", node, frame),
  ":Object.assign": mergeObjects,
  ":Array.from": (call) =>
    call.args[1] ? mapList(getFirstElements(call), call.args[1], call) : copyElements(call, "array"),
  ":Array": ({ node, frame }) => createCollection("array", node, frame),
  ":Array.fromAsync": (call) => copyElements(call, "array"),
  ":Array.isArray": (call) => {
    const value = getFirstArgument(call);
    return value.kind === "collection"
      ? createLiteral(value.shape === "array")
      : createDerived(call.node, "operation", call.args);
  },
  ":Iterator.from": (call) => copyElements(call, "array"),
  ":Iterator.concat": (call) => chainIterables(call.args, call),
  ":Map": (call) => collectPairs(call, "map"),
  ":Set": (call) => copyElements(call, "set"),
  ":Promise.all": (call) => copyElements(call, "array"),
  ":Promise.allSettled": settleElements,
  ":Promise.resolve": getFirstArgument,
  ":structuredClone": (call) => deepCopy(getFirstArgument(call), call),
  ":JSON.parse": (call) => {
    const text = getFirstArgument(call);
    const isRoundTrip = text.kind === "derived" && text.role === "text" && text.inputs.length === 1;
    return isRoundTrip
      ? deepCopy(text.inputs[0]?.value() ?? UNKNOWN, call)
      : createDerived(call.node, "operation", call.args);
  },
  "lodash:": getFirstAsCollection,
  "lodash:chain": getFirstAsCollection,
  "lodash:merge": mergeObjects,
  "lodash:cloneDeep": (call) => deepCopy(getFirstArgument(call), call),
  "lodash:sortBy": sortFirstArgument,
  "lodash:orderBy": sortFirstArgument,
  "lodash:shuffle": sortFirstArgument,
  "lodash:reverse": (call) => reverseList(getFirstAsCollection(call), call.node, call.frame),
  "lodash:values": createViewBuiltIn("values"),
  "lodash:keyBy": (call) => copyElements(call, "record"),
  "lodash:uniq": (call) => copyElements(call, "array"),
  "lodash:uniqBy": (call) => copyElements(call, "array"),
  "lodash:compact": (call) => copyElements(call, "array"),
  "lodash:map": (call) => mapList(getFirstAsCollection(call), call.args[1], call),
  "lodash:filter": (call) => filterList(getFirstAsCollection(call), call.args[1], call),
  "lodash:pickBy": (call) => filterList(getFirstAsCollection(call), call.args[1], call),
  "lodash:pick": (call) => selectEntries(getFirstAsCollection(call), call),
  "lodash:omit": (call) => selectEntries(getFirstAsCollection(call), call),
  "lodash:memoize": getFirstArgument,
  "lodash:once": getFirstArgument,
  "ramda:sortBy": reverseArguments(sortFirstArgument),
  "ramda:sort": reverseArguments(sortFirstArgument),
  "react:cache": getFirstArgument,
  "react:useMemo": (call) => invoke(getFirstArgument(call), [], call.node, call.frame),
  "@anthropic-ai/sdk/helpers/beta/mcp:mcpTools": (call) => copyElements(call, "array"),
  "prompt-cache-runtime:orderTools": pinOrder,
  "prompt-cache-runtime:canonicalize": (call) => deepCopy(getFirstArgument(call), call),
};

/** The library functions that the interpreter evaluates, by qualified name. */
export const BUILT_INS = new Map(Object.entries(builtIns));
