/** The scripts of a single-file component, at their original offsets. */
export interface ComponentScripts {
  /** The file's text with spaces in place of its markup. */
  code: string;
  language: "ts" | "tsx" | "jsx";
}

interface Script {
  start: number;
  end: number;
  attributes: string;
}

/** An HTML comment, or a tag that matters here. The end is optional, so that an unterminated one is scanned once. */
const TAG = /<!--[^]*?(?:-->|$)|<(\/?)(script|style|template|svelte:head)(?=[\s>])((?:"[^"]*"|'[^']*'|[^"'>])*)>?/g;
const FRONTMATTER = /^(\s*---)[^]*?[\r\n]---/;
const DATA_TYPE = /\btype=(?!["']?(?:module|\w+\/(?:java|type)script))/;

export function isComponentFile(file: string): boolean {
  return /\.(?:vue|svelte|astro)$/.test(file);
}

/** The top-level `<script>` elements of `text` from `offset` on, without those that hold data. */
function findScriptElements(text: string, offset: number): Script[] {
  const scripts: Script[] = [];
  let depth = 0;
  TAG.lastIndex = offset;
  for (let match = TAG.exec(text); match; match = TAG.exec(text)) {
    const [, slash, name, attributes = ""] = match;
    if (!name || attributes.endsWith("/")) continue;
    if (name === "template" || name === "svelte:head") depth = Math.max(0, depth + (slash ? -1 : 1));
    // A tag after a quote is text in an expression, as in `{@html "<script>…"}`.
    else if (!slash && !/["'`]/.test(text.charAt(match.index - 1))) {
      const start = TAG.lastIndex;
      const end = text.indexOf(`</${name}`, start);
      TAG.lastIndex = end < 0 ? text.length : end;
      if (name === "script" && depth === 0 && !DATA_TYPE.test(attributes)) {
        scripts.push({ start, end: TAG.lastIndex, attributes });
      }
    }
  }
  return scripts;
}

/** Joins the scripts of a Vue, Svelte or Astro file, and Astro's frontmatter, into one program. */
export function extractComponentScripts(file: string, text: string): ComponentScripts {
  const isAstro = file.endsWith(".astro");
  const [frontmatter = "", opening = ""] = (isAstro && FRONTMATTER.exec(text)) || [];
  const scripts = findScriptElements(text, frontmatter.length);
  if (frontmatter) scripts.unshift({ start: opening.length, end: frontmatter.length - "---".length, attributes: "" });

  let code = "";
  for (const { start, end } of scripts) {
    // The line break ends a line comment in the previous script, and the semicolon its last statement.
    code = `${code}\n;`.padEnd(start) + text.slice(start, end);
  }
  const declared = scripts.map(({ attributes }) => /\blang=["']?(tsx?|typescript)\b/.exec(attributes)?.[1]);
  return { code, language: declared.includes("tsx") ? "tsx" : isAstro || declared.some(Boolean) ? "ts" : "jsx" };
}
