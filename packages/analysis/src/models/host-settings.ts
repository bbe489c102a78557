/** Patterns over a parameter's name and the members read from it. A destructured parameter has no name. */
const HOST_SETTINGS = [
  // A worker's bindings, also where SvelteKit, Astro, Nuxt and Remix put them.
  /^([\w$]*\.)?env\b/,
  /^[\w$]*(\.(locals|context))?\.(platform|runtime|cloudflare)\.env\b/,
  // Express, Fastify and Koa hang the application on each request and response.
  /^(req|request|res|response|reply|ctx)\.(app|server)\b/,
  // AWS Lambda.
  /^[\w$]*\.(stageVariables|requestContext\.stage)\b/,
  /^(context|ctx)\.(functionName|functionVersion|invokedFunctionArn)\b/,
];

/** Whether a path from a handler's argument leads to what the host sets for the whole deployment. */
export function isHostSetting(path: string[]): boolean {
  const name = path.join(".");
  return HOST_SETTINGS.some((pattern) => pattern.test(name));
}
