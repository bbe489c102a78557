import { expect, test } from "vitest";
import { getCalleeName, SourceFile } from "../src/index.ts";

/** Each call in a component as `name line:column`. */
function describeCalls(path: string, text: string): string[] {
  const file = new SourceFile(path, text);
  expect(file.problem).toBeUndefined();
  return file.calls.map((call) => {
    const { line, column } = file.getPosition(call.start);
    return `${getCalleeName(call)} ${line}:${column}`;
  });
}

test.each([
  ["a.vue", "<template>\r\n  <p>It's 😀 {{ hidden() }}</p></template><script>run()</script>", ["run 2:51"]],
  ["a.vue", '<script setup lang="ts" generic="T extends Box<U>">\nrun(<T>x)\n</script>', ["run 2:1"]],
  ["a.vue", "<script lang='tsx'>\nrun(<b>{x as T}</b>)\n</script>", ["run 2:1"]],
  ["a.vue", "<script>one() // note</script><script setup>\n[two()]</script>", ["one 1:9", "two 2:2"]],
  ["a.vue", "<!-- <script>old(</script> -->\n<script>run()</script>", ["run 2:9"]],
  ["a.vue", "<template><template /><template></template><script>(</script></template>", []],
  ["a.vue", '<script src="./a.ts" />\n<style>a::before { content: "x <script>" }</style>', []],
  ["a.svelte", '<script module lang="ts">one()</script>\n<script>two()</script>', ["one 1:26", "two 2:9"]],
  ["a.svelte", "<svelte:head><script>(</script></svelte:head>{@html `<script>(</script>`}", []],
  ["a.svelte", '<script type="application/ld+json">{"a": 1, "b": 2}</script>', []],
  ["a.svelte", '<script type="module">run("<template>")</script>\n<script>two()</script>', ["run 1:23", "two 2:9"]],
  ["a.astro", "\n---\nconst a: A = await one();\nif (!a) return two();\n---\n<p>{a}</p>", ["one 3:20", "two 4:16"]],
  ["a.astro", "---\r\n---\r\n<script>run()</script>", ["run 3:9"]],
  ["a.astro", "<p>No script</p>\n---\n", []],
])("reads the scripts of %s: %j", (path, text, expected) => {
  expect(describeCalls(path, text)).toEqual(expected);
});

// A quadratic scan would exceed the test's timeout on these.
test.each(["<!--", '<template "', "<template ", "<style>"])("terminates on a megabyte of %j", (unit) => {
  expect(describeCalls("a.vue", `<script>run()</script>${unit.repeat(1_000_000 / unit.length)}`)).toEqual(["run 1:9"]);
});
