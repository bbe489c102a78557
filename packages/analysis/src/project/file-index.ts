import { hashWord } from "../text/searchable-text.ts";
import type { SearchableText } from "../text/searchable-text.ts";
import type { Content, FileCache } from "./file-cache.ts";
import { isSourceFile, isTestFile, getRelativePath } from "./files.ts";
import { Packages } from "./packages.ts";
import { walkDirectory } from "./walk.ts";
import type { Listing } from "./walk.ts";

interface IndexedFile {
  file: string;
  content: Content;
  searchable: SearchableText;
}

function matchesPattern({ content }: IndexedFile, pattern: RegExp | undefined): boolean {
  return pattern?.test(content.text ?? "") ?? true;
}

/** A listing of a project's files, searchable by word. */
export class FileIndex {
  readonly listing: Listing;
  readonly #root: string;
  readonly #cache: FileCache;
  readonly #searchResults = new Map<string, IndexedFile[]>();
  #indexed: IndexedFile[] | undefined;
  #packages: Packages | undefined;

  constructor(root: string, cache: FileCache) {
    this.#root = root;
    this.#cache = cache;
    this.listing = walkDirectory(root);
  }

  /** Returns false if a file changed, in which case the index must be rebuilt. */
  revalidate(): boolean {
    // Any package.json may have changed, and they are few enough to read again.
    this.#packages = undefined;
    const isUnchanged = ({ file, content }: IndexedFile): boolean => this.#cache.getSaved(file) === content;
    return this.listing.isCurrent() && (this.#indexed?.every(isUnchanged) ?? true);
  }

  get packages(): Packages {
    return (this.#packages ??= new Packages(this.listing.files.filter((file) => !isSourceFile(file))));
  }

  /** The source files, other than tests, that have `word` as a whole word and match `pattern`, unsaved buffers included. */
  findFilesWithWord(word: string, pattern?: RegExp): string[] {
    const { buffers } = this.#cache;
    const saved = this.#search(word, pattern).flatMap(({ file }) => (buffers.has(file) ? [] : file));
    const edited = this.filterFilesWithWord([...buffers.keys()], word, pattern);
    return edited.length === 0 ? saved : [...saved, ...edited].sort();
  }

  filterFilesWithWord(files: string[], word: string, pattern?: RegExp): string[] {
    return this.#createEntries(files, this.#cache.buffers)
      .filter((entry) => entry.searchable.has(word) && matchesPattern(entry, pattern))
      .map(({ file }) => file);
  }

  #search(word: string, pattern?: RegExp): IndexedFile[] {
    const key = `${word}\0${pattern?.source}`;
    let found = this.#searchResults.get(key);
    if (found) return found;
    if (pattern) found = this.#search(word).filter((entry) => matchesPattern(entry, pattern));
    else {
      const hash = hashWord(word);
      found = (this.#indexed ??= this.#createEntries(this.listing.files)).filter(({ searchable }) =>
        searchable.has(word, hash),
      );
    }
    this.#searchResults.set(key, found);
    return found;
  }

  #createEntries(files: string[], buffers?: Map<string, Content>): IndexedFile[] {
    return files
      .filter((file) => isSourceFile(file) && !isTestFile(getRelativePath(this.#root, file)))
      .map((file) => {
        const content = buffers?.get(file) ?? this.#cache.getSaved(file);
        return { file, content, searchable: this.#cache.getSearchable(file, content.text) };
      });
  }
}
