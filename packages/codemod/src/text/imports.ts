import { getExportName } from "@prompt-cache/analysis";
import type { NodeOfType } from "@prompt-cache/analysis";
import { getCommentsIn } from "./comments.ts";
import type { EditBuffer } from "./edit-buffer.ts";
import { printItems } from "./layout.ts";
import type { NameAllocator } from "./names.ts";
import { printString } from "./snippets.ts";

type ImportDeclaration = NodeOfType<"ImportDeclaration">;

/** Prints references to types that other modules export, and adds the imports that the file lacks. */
export class TypeImports {
  readonly #buffer: EditBuffer;
  readonly #names: NameAllocator;
  readonly #imports: ImportDeclaration[];
  readonly #added = new Map<string, string>();

  constructor(buffer: EditBuffer, names: NameAllocator) {
    this.#buffer = buffer;
    this.#names = names;
    this.#imports = buffer.file.program.body.filter((statement) => statement.type === "ImportDeclaration");
  }

  /** `name` is an export of `from`, or a dotted name within its default export. Undefined in a file without imports. */
  referenceType(from: string, name: string): string | undefined {
    const [head = "", ...rest] = name.split(".");
    const isDefault = rest.length > 0;
    const declarations = this.#imports.filter(({ source }) => source.value === from);
    for (const specifier of declarations.flatMap(({ specifiers }) => specifiers)) {
      const imported = specifier.type === "ImportSpecifier" ? getExportName(specifier.imported) : "default";
      if (specifier.type === "ImportNamespaceSpecifier") return `${specifier.local.name}.${name}`;
      if (imported === head || (isDefault && imported === "default")) return [specifier.local.name, ...rest].join(".");
    }
    const { style } = this.#buffer;
    if (style.types === "jsdoc") return `import(${printString(from, style)}).${name}`;
    if (this.#imports.length === 0) return undefined;
    const key = `${from}#${head}`;
    const local = this.#added.get(key) ?? this.#names.allocate([head, `${head}Definition`], (n) => `${head}${n}`);
    if (!this.#added.has(key)) this.#add(from, head, local, isDefault, declarations);
    this.#added.set(key, local);
    return [local, ...rest].join(".");
  }

  #add(from: string, name: string, local: string, isDefault: boolean, declarations: ImportDeclaration[]): void {
    const buffer = this.#buffer;
    const { eol, bracketSpace, semicolon } = buffer.style;
    const named = local === name ? name : `${name} as ${local}`;
    const existing = declarations.find(({ specifiers }) => specifiers.at(-1)?.type === "ImportSpecifier");
    const isUntouched = ![...this.#added.keys()].some((key) => key.startsWith(`${from}#`));
    if (existing && !isDefault && isUntouched && getCommentsIn(buffer.file, existing).length === 0) {
      const written = buffer.getText(existing);
      const specifiers = existing.specifiers.filter(({ type }) => type === "ImportSpecifier");
      const texts = [
        ...specifiers.map((one) => buffer.getText(one)),
        existing.importKind === "type" ? named : `type ${named}`,
      ];
      const delimiters = {
        open: written.slice(0, written.indexOf("{") + 1),
        close: written.slice(written.indexOf("}")),
      };
      const items = texts.map((text) => ({ text }));
      return buffer.replace(existing, printItems(buffer, items, { ...delimiters, expanded: written.includes("\n") }));
    }
    const clause = isDefault ? local : `{${bracketSpace}${named}${bracketSpace}}`;
    const { body } = buffer.file.program;
    const firstRun = this.#imports.filter(
      (one, i) => body.indexOf(one) === body.indexOf(this.#imports[0] as ImportDeclaration) + i,
    );
    // Packages are listed before the project's own files.
    const previous =
      firstRun.findLast(({ source }) => !/^[.~#]|^@\//.test(source.value)) ?? (firstRun.at(-1) as ImportDeclaration);
    const lineEnd =
      previous.end + (/^[ \t]*(\/\/[^\r\n]*)?(?=\r?\n)/.exec(buffer.source.slice(previous.end))?.[0].length ?? 0);
    buffer.insertAfter(lineEnd, `${eol}import type ${clause} from ${printString(from, buffer.style)}${semicolon}`);
  }
}
