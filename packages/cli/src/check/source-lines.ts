/** Splits at the line terminators that `SourceFile.getPosition` counts. */
export function splitLines(text: string): string[] {
  return text.split(/\r\n|[\n\r\u2028\u2029]/);
}
