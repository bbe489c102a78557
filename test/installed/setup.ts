import fs from "node:fs";
import path from "node:path";
import type { TestProject } from "vitest/node";
import { commitAll, makeTempDir } from "../../packages/rules/test/support/project.ts";
import { runOrThrow, REPOSITORY } from "../support/run.ts";
import { installPackages } from "./install.ts";

declare module "vitest" {
  export interface ProvidedContext {
    /** A git repository that holds the work tree's files as one commit. */
    snapshot: string;
    tarball: string;
    /** A directory in which the tarball is installed beside every host. */
    hosts: string;
  }
}

// These are installed here, and not as dev dependencies, because an install from git installs every dev dependency.
const HOSTS = [
  "eslint@10.17.0",
  "eslint9@npm:eslint@9.39.5",
  "eslint8@npm:eslint@8.57.1",
  "@typescript-eslint/parser@8.80.0",
  "typescript@6.0.3",
  "oxlint@1.101.0",
  "vscode-langservers-extracted@4.10.0",
  "vscode-jsonrpc@10.0.2",
  "lint-staged@17.7.1",
  "lefthook@2.3.3",
  "@microsoft/jest-sarif@1.0.0-beta.0",
];

async function commitWorkTree(snapshot: string): Promise<void> {
  const listed = await runOrThrow(REPOSITORY, "git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]);
  for (const file of listed.split("\0").filter((name) => name && fs.existsSync(path.join(REPOSITORY, name)))) {
    fs.cpSync(path.join(REPOSITORY, file), path.join(snapshot, file));
  }
  commitAll(snapshot);
}

export default async function packAndInstall(project: TestProject) {
  const directory = makeTempDir();
  const [snapshot, hosts] = [path.join(directory, "snapshot"), path.join(directory, "hosts")];
  await commitWorkTree(snapshot);
  fs.symlinkSync(path.join(REPOSITORY, "node_modules"), path.join(snapshot, "node_modules"), "junction");
  const packed = await runOrThrow(snapshot, "npm", ["pack", "--silent", "--pack-destination", directory]);
  const tarball = path.join(directory, packed.trim());
  await installPackages(hosts, tarball, ...HOSTS);
  project.provide("snapshot", snapshot);
  project.provide("tarball", tarball);
  project.provide("hosts", hosts);
  return () => fs.rmSync(directory, { recursive: true });
}
