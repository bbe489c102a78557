import fs from "node:fs";
import path from "node:path";
import * as fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import { createProject, writeFiles } from "../../../rules/test/support/project.ts";
import type { Files } from "../../../rules/test/support/project.ts";
import { Project } from "../../src/index.ts";
import { SearchableText } from "../../src/text/searchable-text.ts";

afterEach(() => vi.useRealTimers());

function openProject(files: Files) {
  const project = new Project(createProject(files));
  const getPath = (file: string) => path.join(project.root, file);
  const edit = (changed: Files) => {
    writeFiles(project.root, changed);
    project.refresh();
  };
  return {
    project,
    at: getPath,
    edit,
    findMentions: (word: string) => project.findFilesWithWord(word).map((file) => project.getRelativePath(file)),
  };
}

test("an edit of the same length is visible in the next snapshot, and an unchanged file is not parsed again", () => {
  const { project, at, edit } = openProject({ "a.ts": "a = 1", "b.ts": "b = 1" });
  const [, b] = [project.getSourceFile(at("a.ts")), project.getSourceFile(at("b.ts"))];
  edit({ "a.ts": "a = 2" });
  expect(project.getSourceFile(at("a.ts"))?.text).toBe("a = 2");
  expect(project.getSourceFile(at("b.ts"))).toBe(b);
});

test("an import is resolved again after added or removed files, and an edited tsconfig", () => {
  const createTsconfig = (directory: string) => `{ "compilerOptions": { "paths": { "@/*": ["./${directory}/*"] } } }`;
  const { project, at, edit } = openProject({ "a.ts": "", "tsconfig.json": createTsconfig("old") });
  const resolveTarget = () => project.resolveSourceFile("@/b", at("a.ts"))?.text;
  expect(resolveTarget()).toBeUndefined();
  edit({ "old/b.ts": "1", "new/b.ts": "2" });
  expect(resolveTarget()).toBe("1");
  edit({ "tsconfig.json": createTsconfig("new") });
  expect(resolveTarget()).toBe("2");
  fs.rmSync(at("new/b.ts"));
  project.refresh();
  expect(resolveTarget()).toBeUndefined();
});

test("a replaced directory is detected, even if its files have the same timestamps", () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  const { project, at } = openProject({ "text/a.ts": "1", "next/a.ts": "2" });
  const written = new Date(Date.now() + 1000);
  for (const file of ["text/a.ts", "next/a.ts"]) fs.utimesSync(at(file), written, written);
  vi.advanceTimersByTime(5000);
  expect(project.getText(at("text/a.ts"))).toBe("1");
  fs.renameSync(at("text"), at("former"));
  fs.renameSync(at("next"), at("text"));
  project.refresh();
  expect(project.getText(at("text/a.ts"))).toBe("2");
});

test("edited settings are visible in the next snapshot", () => {
  const { project, edit } = openProject({});
  expect(project.config.wrappers).toEqual([]);
  edit({ "package.json": '{ "promptCache": { "wrappers": ["action"] } }' });
  expect(project.config.wrappers).toEqual(["action"]);
});

test("an unsaved buffer counts for one snapshot only", () => {
  const { project, at, findMentions } = openProject({ "a.ts": "saved()" });
  project.setText(at("a.ts"), "typed()");
  expect([findMentions("saved"), findMentions("typed")]).toEqual([[], ["a.ts"]]);
  project.refresh();
  expect(project.getText(at("a.ts"))).toBe("saved()");
  expect([findMentions("saved"), findMentions("typed")]).toEqual([["a.ts"], []]);
});

test("a new caller is found within two seconds, and a test is never one", () => {
  vi.useFakeTimers({ toFake: ["performance"] });
  const { edit, findMentions } = openProject({ "a.ts": "build()", "b.ts": "rebuild(); build2()" });
  expect(findMentions("build")).toEqual(["a.ts"]);
  vi.advanceTimersByTime(2001);
  edit({ "b.ts": "build()", "c.ts": "build()", "c.test.ts": "build()" });
  expect(findMentions("build")).toEqual(["a.ts", "b.ts", "c.ts"]);
});

test("the files are listed again only if a directory, a .gitignore or a text has changed", () => {
  vi.useFakeTimers({ toFake: ["performance", "Date"] });
  const { project, at, edit, findMentions } = openProject({ ".gitignore": "", "src/a.ts": "build()", "src/b.ts": "" });
  const editAndFindMentions = (changes: Files) => {
    // The writes are closer together than the resolution of file times, so each gets an explicit timestamp.
    const written = new Date(Date.now() + 1000);
    edit(changes);
    for (const file of Object.keys(changes)) fs.utimesSync(at(file), written, written);
    vi.advanceTimersByTime(5000);
    project.refresh();
    return findMentions("build");
  };
  editAndFindMentions({});
  const { listing } = project;
  expect(editAndFindMentions({})).toEqual(["src/a.ts"]);
  expect(project.listing).toBe(listing);
  expect(editAndFindMentions({ "src/b.ts": "build()" })).toEqual(["src/a.ts", "src/b.ts"]);
  expect(editAndFindMentions({ ".gitignore": "a.ts" })).toEqual(["src/b.ts"]);
  writeFiles(project.root, { "src/c.ts": "build()" });
  fs.utimesSync(at("src"), new Date(), new Date());
  expect(editAndFindMentions({})).toEqual(["src/b.ts", "src/c.ts"]);
});

test("the word filter never misses a word that the text contains", async () => {
  const words = fc.array(
    fc.string({ unit: "grapheme", minLength: 1 }).chain((text) => fc.constantFrom(text, `a${text}_$1`)),
  );
  await fc.assert(
    fc.property(words, fc.constantFrom(" ", ".", "/", "\n"), (expectedWords, separator) => {
      const text = new SearchableText(expectedWords.join(separator));
      expect(expectedWords.filter((word) => !text.has(word))).toEqual([]);
    }),
    { seed: 1 },
  );
});
