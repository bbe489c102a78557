import fs from "node:fs";
import path from "node:path";

const FILES_PER_FEATURE = 10;

function joinRepeated(count: number, part: (index: number) => string): string {
  return Array.from({ length: count }, (_, index) => part(index)).join("\n");
}

function createService(id: string): string {
  return joinRepeated(
    12,
    (i) => `export async function load${id}_${i}(rows: { id: string; size: number }[], limit = ${i + 1}) {
  const seen = new Map<string, number>();
  for (const { id, size } of rows.filter((row) => row.size > ${i})) {
    seen.set(id, (seen.get(id) ?? 0) + size);
    if (seen.size > limit) throw new RangeError(\`Too many rows for \${id}\`);
  }
  return [...seen].sort((a, b) => b[1] - a[1]).map(([id, total]) => ({ id, total }));
}
`,
  );
}

function createToolFile(feature: number): string {
  const tools = joinRepeated(
    6,
    (i) => `    search_${i}: tool({
      description: \`Searches index ${i} of \${region}.\`,
      inputSchema: z.object({ query: z.string().describe("What to look for"), limit: z.number().optional() }),
      execute: async ({ limit }) => load${feature}_0_${i}([], limit),
    }),`,
  );
  return `import { tool } from "ai";
import { z } from "zod";
import { ${joinRepeated(6, (i) => `load${feature}_0_${i},`)} } from "./service-0.js";

export function makeTools${feature}(region: string) {
  return {
${tools}
  };
}
`;
}

function createAgent(feature: number): string {
  return `import { generateText, tool } from "ai";
import { z } from "zod";
import { makeTools${feature} } from "./tools.js";

export function answer(prompt: string) {
  return generateText({
    model: "anthropic/claude-sonnet-4.5",
    prompt,
    tools: {
      finish: tool({ description: "Ends the task.", inputSchema: z.object({ summary: z.string() }) }),
      ...makeTools${feature}(${feature % 10 === 0 ? "new Date().toISOString()" : '"Europe"'}),
    },
  });
}
`;
}

/** Writes an application in which one file in five defines or sends tools, and one feature in ten has a fault. */
export function generateProject(root: string, fileCount: number): void {
  const write = (name: string, text: string): void => {
    fs.mkdirSync(path.dirname(path.join(root, name)), { recursive: true });
    fs.writeFileSync(path.join(root, name), text);
  };
  write("package.json", '{ "type": "module" }');
  write("tsconfig.json", '{ "compilerOptions": { "module": "NodeNext", "strict": true, "skipLibCheck": true } }');
  for (let feature = 0; feature < fileCount / FILES_PER_FEATURE; feature++) {
    write(`src/feature-${feature}/tools.ts`, createToolFile(feature));
    write(`src/feature-${feature}/agent.ts`, createAgent(feature));
    for (let i = 0; i < FILES_PER_FEATURE - 2; i++) {
      write(`src/feature-${feature}/service-${i}.ts`, createService(`${feature}_${i}`));
    }
  }
}
