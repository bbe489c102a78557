import fs from "node:fs";
import path from "node:path";

function formatNotice(directory) {
  const { name, version, license, author } = JSON.parse(fs.readFileSync(path.join(directory, "package.json"), "utf8"));
  const files = fs.readdirSync(directory).filter((file) => /^(licen[cs]e|notice)/i.test(file));
  const texts = files.map((file) => fs.readFileSync(path.join(directory, file), "utf8").trim());
  // A package that ships no licence text is credited to its author, with a link to the licence that it names.
  const credit = `By ${author?.name ?? author}. https://spdx.org/licenses/${license}.html`;
  return [`${name} ${version} (${license})`, ...(texts.length > 0 ? texts : [credit])].join("\n\n");
}

/** The licences of the packages that esbuild put into the bundle. */
export function formatLicenceNotices(metafile, root) {
  const directories = Object.values(metafile.outputs)
    .flatMap(({ inputs }) => Object.keys(inputs))
    .flatMap((input) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0] ?? []);
  const notices = [...new Set(directories)].sort().map((directory) => formatNotice(path.join(root, directory)));
  return `${["This directory bundles the following packages.", ...notices].join(`\n\n${"-".repeat(80)}\n\n`)}\n`;
}
