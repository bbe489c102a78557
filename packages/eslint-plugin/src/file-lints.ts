import path from "node:path";
import { isSourceFile, Projects, getRealPath } from "@prompt-cache/analysis";
import { FileLint } from "@prompt-cache/rules";
import type { TSESLint } from "@typescript-eslint/utils";

export type RuleContext = Readonly<TSESLint.RuleContext<string, object[]>>;

const projectsByCwd = new Map<string, Projects>();

/** The linter's current pass over one version of one file. */
let pass: { filename: string; text: string; rules: Set<string>; lint: FileLint | undefined } | undefined;

/** The releases of typescript-eslint whose ASTs match oxc's. Earlier ones differ, for example in enums. */
const MATCHING_PARSER = /^typescript-eslint\/parser@8\.([5-9]\d|\d{3,})\./;

function getReusableTree({ sourceCode, languageOptions }: RuleContext): object | undefined {
  const { name, version } =
    (languageOptions.parser as { meta?: { name?: string; version?: string } } | undefined)?.meta ?? {};
  // ESLint's RuleTester makes `start` throw, and the analysis needs to set it.
  return MATCHING_PARSER.test(`${name}@${version}`) && !("start" in sourceCode.ast) ? sourceCode.ast : undefined;
}

function createFileLint(context: RuleContext): FileLint | undefined {
  const { sourceCode, filename, cwd } = context;
  const projects = projectsByCwd.get(cwd) ?? new Projects(getRealPath(cwd));
  projectsByCwd.set(cwd, projects);
  projects.refresh();
  // Text from standard input has no extension, and TSX is the most permissive syntax.
  const file = projects.getRealPath(path.extname(filename) ? filename : `${filename}.tsx`);
  if (!isSourceFile(file)) return undefined;
  const project = projects.getProject(path.dirname(file));
  project.refresh();
  return new FileLint(project, file, sourceCode.text, { tree: getReusableTree(context) });
}

/** The lint that all rules share during one pass, or undefined if the file is not JavaScript or TypeScript. */
export function getFileLint(context: RuleContext): FileLint | undefined {
  const { id, filename, sourceCode } = context;
  // oxlint reuses one `sourceCode` object for all files, so a new pass is detected by a rule running a second time.
  if (pass?.filename !== filename || pass.text !== sourceCode.text || pass.rules.has(id)) {
    pass = { filename, text: sourceCode.text, rules: new Set(), lint: createFileLint(context) };
  }
  pass.rules.add(id);
  return pass.lint;
}
