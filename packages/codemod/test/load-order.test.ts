import { describe, expect, test } from "vitest";
import { createZodProgram, PRELUDE, rewriteAndCompare, toolSource } from "./support.ts";

describe("a constant is initialized before it is read", () => {
  const ask = (description: string): string =>
    `function ask() {\n  return client.messages.create({ ...BASE, tools: [${toolSource("look", description)}] });\n}`;

  test("above a call that comes before the function", async () => {
    const { text } = await rewriteAndCompare(
      `${PRELUDE}const early = start();\nfunction start() { return ask(); }\n${ask('"Looks."')}\nexport default () => early;`,
    );
    expect(text).toMatch(/const LOOK_TOOL[^]*const early/);
  });

  test("below a constant that comes after the function", async () => {
    const { text } = await rewriteAndCompare(
      `${PRELUDE}${ask("`Up to ${LIMIT}`")}\nconst LIMIT = 5;\nexport default () => ask();`,
    );
    expect(text).toMatch(/const LIMIT[^]*const LOOK_TOOL/);
  });

  test.each(["z.lazy(() => Leaf)", "z.object({ get leaf() { return Leaf; } })"])(
    "below what %s reads",
    async (schema) => {
      const { text } = await rewriteAndCompare(
        `${createZodProgram("Tree", `const Tree = ${schema};`)}const Leaf = z.string();\n`,
      );
      expect(text).toMatch(/const Leaf[^]*const LOOK_(TOOL|SCHEMA)/);
    },
  );

  test("below one that comes after a table of handlers, and above a call through that table", async () => {
    const { text } = await rewriteAndCompare(
      `${PRELUDE}const routes = { ask };\nconst LIMIT = 5;\nconst early = routes.ask();\n${ask("`Up to ${LIMIT}`")}\nexport default () => early;`,
    );
    expect(text).toMatch(/const LIMIT[^]*const LOOK_TOOL[^]*const early/);
  });

  test("or it stays, where there is no such position", async () => {
    const program = `${PRELUDE}const later = Promise.resolve().then(ask);\n${ask("`Up to ${LIMIT}`")}\nconst LIMIT = 5;\nexport default () => later;`;
    expect((await rewriteAndCompare(program)).reasons).toEqual([
      "its description reads `LIMIT`, which is declared too late",
    ]);
  });

  test("it stays if it reads a module that imports this one", async () => {
    const { reasons } = await rewriteAndCompare({
      "agent.ts": 'import { ask } from "./ask.js";\nexport const LIMIT = 5;\nexport default () => ask();',
      "ask.ts": `${PRELUDE}import { LIMIT } from "./agent.js";\nexport ${ask("`Up to ${LIMIT}`")}`,
    });
    expect(reasons).toEqual([expect.stringContaining("agent.ts, which may load later because of an import cycle")]);
  });

  test("it stays if it reads through a barrel that loads this file first", async () => {
    const { reasons } = await rewriteAndCompare({
      "agent.ts": 'import { ask } from "./index.js";\nexport default () => ask();',
      "index.ts": 'export { ask } from "./ask.js";\nexport { LIMIT } from "./limits.js";',
      "limits.ts": "export const LIMIT = 5;",
      "ask.ts": `${PRELUDE}import { LIMIT } from "./index.js";\nexport ${ask("`Up to ${LIMIT}`")}`,
    });
    expect(reasons).toEqual([expect.stringContaining("index.ts, which may load later because of an import cycle")]);
  });

  test("it stays if a module that this one imports calls it first", async () => {
    const { reasons } = await rewriteAndCompare({
      "agent.ts": `${PRELUDE}import { early } from "./early.js";\nexport function list() {\n  return JSON.stringify(${toolSource("look")});\n}\nexport default () => client.messages.create({ ...BASE, system: early });`,
      "early.ts": 'import { list } from "./agent.js";\nexport const early = list();',
    });
    expect(reasons).toEqual(["its description can run before its module has loaded, through an import cycle"]);
  });
});
