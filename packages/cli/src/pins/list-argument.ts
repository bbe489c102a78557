import fs from "node:fs";
import path from "node:path";
import {
  isSourceFile,
  findListsByName,
  ProjectError,
  Projects,
  getRealPath,
  splitListId,
} from "@prompt-cache/analysis";
import type { OrderList, Project } from "@prompt-cache/analysis";
import { UsageError } from "../usage-error.ts";

export interface ListArgument {
  project: Project;
  file: string;
  name: string;
}

/** Whether an argument has the form `src/tools.ts#TOOLS`. A file that really has such a name is a file. */
export function isListArgument(argument: string): boolean {
  const { path: file, name } = splitListId(argument);
  return name !== "" && isSourceFile(file) && !fs.existsSync(argument);
}

export function parseListArgument(argument: string): ListArgument {
  const parts = splitListId(argument);
  const file = getRealPath(path.resolve(parts.path));
  return { project: new Projects(getRealPath(process.cwd())).getProject(path.dirname(file)), file, name: parts.name };
}

/** The one readable list that an argument names. Throws an error that says why there is none. */
export function resolveListArgument({ project, file, name }: ListArgument): OrderList {
  const relativePath = project.getRelativePath(file);
  const source = project.getSourceFile(file);
  if (project.skipped.has(file) || !source) {
    throw new ProjectError(`${relativePath} cannot be used: ${project.skipped.get(file)}.`);
  }
  const matches = findListsByName(project, source, name);
  const [list, ...others] = matches.filter(({ isReadable }) => isReadable);
  if (matches.length === 0) throw new UsageError(`${relativePath} declares nothing called ${name}.`);
  if (!list) {
    throw new ProjectError(
      `${relativePath}#${name} is not an array or record whose tools' names can be read from the source.`,
    );
  }
  if (others.length > 0) {
    throw new UsageError(
      `${relativePath}#${name} could mean ${[list, ...others].map((other) => other.name).join(" or ")}.`,
    );
  }
  return list;
}
