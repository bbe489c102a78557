import { resolveInitializer } from "../ast/initializers.ts";
import {
  getCalleeName,
  getConstructor,
  getDeclaredName,
  getPropertyName,
  getReceiver,
  isGetter,
  skipParentWrappers,
} from "../ast/nodes.ts";
import type { CallNode, FunctionNode, Node } from "../ast/nodes.ts";
import { getSourceFile } from "../ast/source-file.ts";
import { matchesHeuristic } from "../heuristics/heuristics.ts";
import type { Project } from "../project/project.ts";
import { getForwardedCallee } from "./aliases.ts";
import { MAX_IMPLEMENTATION_FILES } from "./limits.ts";
import { getInheritanceChain } from "./members.ts";
import { resolveTargets } from "./targets.ts";
import type { Target } from "./targets.ts";

export type Callee = Extract<Target, { kind: "function" }>;

function isMethodNamed(fn: FunctionNode, name: string): boolean {
  const holder = skipParentWrappers(fn).parent;
  return (
    fn.body !== null && holder?.type !== "VariableDeclarator" && getPropertyName(holder) === name && !isGetter(holder)
  );
}

/** The methods called `name` that the file at `path` could reach, or none if there are too many to tell apart. */
function findImplementations(name: string, path: string, project: Project): FunctionNode[] {
  const escaped = RegExp.escape(name);
  const declaration = new RegExp(
    String.raw`^[\t ]*(?:[a-z]{5,9} ){0,3}${escaped}(?:\((?![^\n]{0,300}(?:;|\): [^{\n]{1,200})$)|<|(?: =|:) (?:async )?\([^\n]{0,300}=> (?:\{|[a-z]\w{0,80}[.(]))`,
    "m",
  );
  const paths = project.findFilesWithWord(name, declaration).filter((other) => project.mayUse(path, other));
  if (paths.length > MAX_IMPLEMENTATION_FILES) return [];
  return paths.flatMap(
    (other) => project.getSourceFile(other)?.functions.filter((fn) => isMethodNamed(fn, name)) ?? [],
  );
}

/** The project's functions that `call` may run. For a class, that is its constructor. */
export function resolveCallees(call: CallNode, project: Project): Callee[] {
  const callee = getForwardedCallee(call) ?? call.callee;
  const targets = resolveTargets(callee, project);
  const callees = targets.flatMap((target): Callee[] => {
    if (target.kind === "function") return [target];
    const constructors = target.kind === "class" ? getInheritanceChain(target.node, project).map(getConstructor) : [];
    const node = constructors.find(Boolean);
    return node ? [{ kind: "function", node }] : [];
  });
  return callees.length > 0 || callee === call.callee ? callees : resolveOwnCallMethod(call, project);
}

/** An object can have a method named `call` or `apply` of its own. */
function resolveOwnCallMethod(call: CallNode, project: Project): Callee[] {
  return resolveTargets(call.callee, project).filter((target) => target.kind === "function");
}

/** The callees of a method call whose receiver is an interface or is unresolved, going by the method's name. */
export function resolveCalleesByName(call: CallNode, project: Project): Callee[] {
  const name = getCalleeName(call);
  const isExternal = resolveTargets(call.callee, project).some(({ kind }) => kind === "external");
  if (!getReceiver(call) || isExternal || !matchesHeuristic("distinctive-member", name)) return [];
  return findImplementations(name, getSourceFile(call).path, project).map((node) => ({ kind: "function", node }));
}

/** The arguments that `call` passes to `callee`, also through `call`, `apply` and `bind`. */
export function getCallArguments(call: CallNode, { node, boundArguments = [] }: Callee): Node[] {
  if (!getForwardedCallee(call) || getDeclaredName(node) === getCalleeName(call)) {
    return [...boundArguments, ...call.arguments];
  }
  const given = call.arguments.slice(1);
  const list = getCalleeName(call) === "apply" && given[0] ? resolveInitializer(given[0]) : undefined;
  const spread = list?.type === "ArrayExpression" ? list.elements.filter((element) => element !== null) : [];
  return [...boundArguments, ...(list ? spread : given)];
}
