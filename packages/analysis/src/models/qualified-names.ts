/** A global or a member of a package as `package:member.member`. A global has an empty package. */
export function getQualifiedName(module: string, path: string[]): string {
  const members = path[0] === "default" || path[0] === "globalThis" ? path.slice(1) : path;
  return `${module.replace(/^node:/, "")}:${members.join(".")}`;
}
