// Bundles the private workspaces into the published package. Usage: npm run build [-- --outdir DIR]
import fs from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";
import { build } from "esbuild";
import manifest from "../package.json" with { type: "json" };
import { formatLicenceNotices } from "./licence-notices.js";

const root = path.dirname(import.meta.dirname);
const { values } = parseArgs({ options: { outdir: { type: "string", default: path.join(root, "dist") } } });
const outdir = path.resolve(values.outdir);

const entryPoints = {
  index: "packages/eslint-plugin/src/index.ts",
  bin: "packages/cli/src/bin.ts",
  codemod: "packages/cli/src/migrate/transform.ts",
};

// To `import` CommonJS, Node first scans all its text for exports. For the type checker that takes a tenth of a second.
const requireCommonJs = {
  name: "require-commonjs",
  setup(bundler) {
    bundler.onResolve({ filter: /^(ts-morph|oxc-resolver)$/ }, ({ path, kind }) =>
      kind === "import-statement" ? { path, namespace: "required" } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: "required" }, ({ path }) => ({
      contents: `module.exports = require(${JSON.stringify(path)});`,
    }));
  },
};

fs.rmSync(path.join(outdir, "chunks"), { recursive: true, force: true });
const { metafile } = await build({
  absWorkingDir: root,
  entryPoints,
  outdir,
  chunkNames: "chunks/[name]-[hash]",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node26",
  external: Object.keys(manifest.dependencies),
  // Bundled CommonJS libraries use `require` and `__filename`.
  banner: {
    js: 'import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);',
  },
  define: { __filename: "import.meta.filename" },
  plugins: [requireCommonJs],
  metafile: true,
  logLevel: "warning",
});

// `record` loads this with `--require` into other programs, so it is one small CommonJS file.
await build({
  absWorkingDir: root,
  entryPoints: ["packages/cli/src/record/preload/index.ts"],
  outfile: path.join(outdir, "record-preload.cjs"),
  bundle: true,
  platform: "node",
  target: "node26",
  define: { "import.meta.filename": "__filename" },
  logLevel: "warning",
});

fs.copyFileSync(path.join(root, "packages/eslint-plugin/src/public.d.ts"), path.join(outdir, "index.d.ts"));
fs.copyFileSync(path.join(root, "packages/cli/src/migrate/jscodeshift-entry.cjs"), path.join(outdir, "transform.cjs"));
fs.writeFileSync(path.join(outdir, "THIRD-PARTY-NOTICES.txt"), formatLicenceNotices(metafile, root));

// A build outside the checkout still has to find the run-time dependencies and the rules' pages.
const modules = path.join(outdir, "node_modules");
if (!outdir.startsWith(root + path.sep) && !fs.existsSync(modules)) {
  fs.symlinkSync(path.join(root, "node_modules"), modules, "junction");
  fs.symlinkSync(path.join(root, "docs"), path.join(outdir, "docs"), "junction");
  fs.writeFileSync(path.join(outdir, "package.json"), '{ "type": "module" }\n');
}
