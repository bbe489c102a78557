import { describe } from "vitest";
import { testInvalidCases, testValidCases } from "../support/cases.ts";

const createHandler = (parameters: string, value: string, mark = "") => `
  export async function POST(${parameters}) {
    const description = \`Search the docs of \${${value}}.\`;${mark}
    return generateText({ model: claude, prompt: "Hello", tools: { search: tool({ description, inputSchema: z.object({}) }) } });
  }`;

describe("what a host sets for the deployment and hands to each request", () => {
  testValidCases({
    SvelteKit: createHandler("{ platform }", "platform.env.COMPANY"),
    "SvelteKit, with the event whole": createHandler("event", "event.platform?.env.COMPANY"),
    Astro: createHandler("{ locals }", "locals.runtime.env.COMPANY"),
    Nuxt: createHandler("event", "event.context.cloudflare.env.COMPANY"),
    Remix: createHandler("{ context }", "context.cloudflare.env.COMPANY"),
    Koa: createHandler("ctx", "ctx.app.context.company"),
    "Express, through the response": createHandler("req, res", "res.app.locals.company"),
    "Lambda's stage": createHandler("event", "event.stageVariables.company"),
    "Lambda's function": createHandler("event, context", "context.functionName"),
  });

  testInvalidCases("no-volatile-definition", {
    "a field of the body that is named env": createHandler("req", "req.body.env", " // <- fault"),
    "a platform that the client names": createHandler("req", "req.body.platform.env", " // <- fault"),
    "a field that only begins like one": createHandler("req", "req.appName", " // <- fault"),
    "a request's own locals": createHandler("{ locals }", "locals.user.company", " // <- fault"),
    "Lambda's request": createHandler("event, context", "context.awsRequestId", " // <- fault"),
  });
});
