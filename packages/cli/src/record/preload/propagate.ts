import childProcess from "node:child_process";
import workerThreads, { type WorkerOptions } from "node:worker_threads";
import { getPreloadVariables, SESSION_VARIABLE } from "../protocol.ts";

type Env = NodeJS.ProcessEnv;

/** Loads the preload also in the children and workers that are given an environment without it, as by `cross-env`. */
export function propagatePreload(preloadFile: string, session: string): void {
  // A nested `record` has set a session of its own.
  const getVariables = (env: Env): Env => getPreloadVariables(env, preloadFile, env[SESSION_VARIABLE] ?? session);

  /** Only an `env` that is an object needs the variables: it can also be absent or `SHARE_ENV`. */
  const addVariables = (argument: unknown): unknown => {
    const env = (argument as WorkerOptions | null | undefined)?.env;
    if (typeof env !== "object" || env === null) return argument;
    // `child_process` also passes on inherited properties.
    const merged: Env = {};
    for (const name in env) merged[name] = env[name];
    return { ...(argument as object), env: Object.assign(merged, getVariables(merged)) };
  };

  for (const name of ["spawnSync", "execSync", "execFileSync"] as const) {
    const apply = (spawn: object, receiver: unknown, args: unknown[]): unknown =>
      Reflect.apply(spawn as () => unknown, receiver, args.map(addVariables));
    Reflect.set(childProcess, name, new Proxy(childProcess[name], { apply }));
  }
  workerThreads.Worker = new Proxy(workerThreads.Worker, {
    construct: (Worker, args, newTarget) => Reflect.construct(Worker, args.map(addVariables), newTarget) as object,
  });

  // Every asynchronous function of `child_process` ends in this method, with the environment as `name=value` pairs.
  const prototype = childProcess.ChildProcess.prototype as unknown as {
    spawn(options: { envPairs?: string[] }): unknown;
  };
  prototype.spawn = new Proxy(prototype.spawn, {
    apply(spawn, receiver, [options]: [{ envPairs?: string[] } | undefined]) {
      if (Array.isArray(options?.envPairs)) {
        const entries = options.envPairs.map((pair) => {
          const index = pair.indexOf("=", 1);
          return [pair.slice(0, index), pair.slice(index + 1)];
        });
        const env = Object.fromEntries(entries) as Env;
        options.envPairs = Object.entries({ ...env, ...getVariables(env) }).map((entry) => entry.join("="));
      }
      return Reflect.apply(spawn, receiver, [options]);
    },
  });
}
