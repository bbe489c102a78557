import { getCallAsArgument, getMemberPath, getPropertyName, getStringValue, skipParentWrappers } from "../ast/nodes.ts";
import type { CallNode, Node } from "../ast/nodes.ts";
import { memoize } from "../memoize.ts";
import type { Config } from "../project/config.ts";
import type { FlowModel, FlowState, SinkRow, SourceRowKind, Transfer } from "./flow-model.ts";
import { aiSdkHooks } from "./hosts/ai-sdk.ts";
import { langchainMiddleware } from "./hosts/langchain.ts";
import { mastraProcessors } from "./hosts/mastra.ts";
import { mcpClients } from "./hosts/mcp-clients.ts";
import { opencode } from "./hosts/opencode.ts";
import { pi } from "./hosts/pi.ts";
import { vscode } from "./hosts/vscode.ts";
import { ecmascript } from "./platform/ecmascript.ts";
import { node } from "./platform/node.ts";
import { utilities } from "./platform/utilities.ts";
import { webFrameworks } from "./platform/web-frameworks.ts";

const BUILT_IN_MODELS: FlowModel[] = [
  ...[ecmascript, node, utilities, webFrameworks],
  ...[aiSdkHooks, langchainMiddleware, mastraProcessors, mcpClients, opencode, pi, vscode],
];

const LODASH_LIKE = /^(?:lodash(?:-es)?|es-toolkit(?:\/compat)?|remeda)(?:[/.](\w+)(?:\.js)?)?$/;
const MODULES_THAT_ARE_GLOBALS = new Set(["process", "crypto"]);

/** The names under which a row may describe a member of a package, from the member itself to the whole package. */
export function getMemberRowNames(specifier: string, members: string[]): string[] {
  let module = specifier.replace(/^node:/, "").replace(/^fs\/promises$|^fs-extra$/, "fs");
  const path = members.filter((name, index) => index > 0 || !/^(?:default|globalThis|promises|_)$/.test(name));
  if (module === "fs" && path[0] === "promises") path.shift();
  const lodash = LODASH_LIKE.exec(module);
  if (lodash) module = "lodash";
  if (lodash?.[1]) path.unshift(lodash[1]);
  if (MODULES_THAT_ARE_GLOBALS.has(module)) path.unshift(module);
  if (MODULES_THAT_ARE_GLOBALS.has(module) || module === "perf_hooks") module = "";
  const names = [`${module}:`];
  for (const [index, name] of path.entries()) {
    names.unshift(names[0] + (name === "()" || index === 0 ? name : `.${name}`));
  }
  return names;
}

/** The names under which a row without a package may describe `call`. */
export function getCalleeRowNames(call: CallNode): string[] {
  const path = getMemberPath(call.callee);
  return [`${path.slice(-2).join(".")}()`, `${path.at(-1)}()`];
}

/** The rows of the built-in models and of a project's configuration, by name. */
class FlowRows {
  readonly sources: Map<string, SourceRowKind>;
  readonly sanitizers: Map<string, FlowState>;
  readonly transfers: Map<string, Transfer>;
  readonly sinks: Map<string, SinkRow[]>;
  /** The last name of each sink's callee, and the name of each hook. */
  readonly sinkWords: string[];

  constructor(models: FlowModel[]) {
    this.sources = new Map(models.flatMap(({ sources = [] }) => sources.map(({ name, kind }) => [name, kind])));
    this.sanitizers = new Map(
      models.flatMap(({ sanitizers = [] }) => sanitizers.map(({ name, state }) => [name, state])),
    );
    this.transfers = new Map(
      models.flatMap(({ transfers = {} }) =>
        Object.entries(transfers).flatMap(([transfer, names]) =>
          names.map((name) => [name, transfer as Transfer] as const),
        ),
      ),
    );
    this.sinks = Map.groupBy(
      models.flatMap(({ sinks = [] }) => sinks),
      ({ name }) => name,
    );
    this.sinkWords = [...new Set(this.sinks.keys().map((name) => name.replace("()", "").split(".").at(-1) ?? ""))];
  }
}

export const getFlowRows = memoize((config: Config) => new FlowRows([...BUILT_IN_MODELS, config]));

/** The value of the first of `names` that `rows` has. */
export function findRow<Value>(rows: Map<string, Value>, names: string[]): Value | undefined {
  return rows.get(names.find((name) => rows.has(name)) ?? "");
}

const LIFECYCLE_PHASES = new Map(
  BUILT_IN_MODELS.flatMap(({ lifecycle = {} }) =>
    (["construction", "conversation"] as const).flatMap((phase) =>
      (lifecycle[phase] ?? []).map((name) => [name, phase] as const),
    ),
  ),
);

/** The name under which a host is given the callback `fn`: its event, or its key. */
function getHookName(fn: Node): string | undefined {
  const call = getCallAsArgument(fn);
  return call ? getStringValue(call.arguments[0]) : getPropertyName(skipParentWrappers(fn).parent);
}

/** When a host runs the callback `fn`, if that is outside a conversation. */
export function getLifecyclePhase(fn: Node): "construction" | "conversation" | undefined {
  return LIFECYCLE_PHASES.get(getHookName(fn) ?? "");
}
