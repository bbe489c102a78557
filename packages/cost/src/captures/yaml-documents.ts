import { parseAllDocuments } from "yaml";
import { CaptureError } from "./capture-error.ts";
import { countLineEnds, type ParsedDocument } from "./json-documents.ts";

export function parseYamlDocuments(text: string, file: string): ParsedDocument[] {
  return parseAllDocuments(text).map((document) => {
    const [error] = document.errors;
    if (error) {
      const location = `${file}:${error.linePos?.[0].line ?? 1}`;
      throw new CaptureError(location, `this is not valid YAML (${error.code.toLowerCase().replaceAll("_", " ")}).`);
    }
    return { value: document.toJS(), line: 1 + countLineEnds(text.slice(0, document.range[0])) };
  });
}
