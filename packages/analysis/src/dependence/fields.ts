import { findField, findParameterProperty } from "../ast/classes.ts";
import { isGetter } from "../ast/nodes.ts";
import type { ClassNode, Node } from "../ast/nodes.ts";
import { getSourceFile } from "../ast/source-file.ts";
import { findMethod, getInheritanceChain } from "../call-graph/members.ts";
import { createSource, INDEPENDENT } from "./dependence.ts";
import type { Dependence, Query } from "./dependence.ts";
import { computeDependence } from "./expressions.ts";
import { readFunction, readGetter } from "./functions.ts";
import { getWriteOwner, readLocation } from "./locations.ts";
import { descend, memoizeDependences } from "./query.ts";
import { captureStoredValue } from "./variables.ts";
import { findFieldWrites } from "./writes.ts";

/** The value that a class's own declaration gives the field `name`, or undefined if it gives none. */
function readFieldInitializer(
  node: ClassNode,
  name: string,
  isStatic: boolean,
  query: Query,
): Dependence[] | undefined {
  const field = findField(node, name, isStatic);
  const value = field?.value ?? findParameterProperty(node, name);
  return value && captureStoredValue(computeDependence(value, query), isStatic ? "process" : "conversation", query);
}

/** The member `name` of a class or of any of its instances, as the expression `read` sees it. */
export function readField(derived: ClassNode, name: string, isStatic: boolean, query: Query, read: Node): Dependence[] {
  const { project } = query;
  const chain = getInheritanceChain(derived, project);
  const method = chain.map((node) => findMethod(node, name, isStatic)).find(Boolean);
  if (method && !isGetter(method.parent)) return readFunction(method, query);
  return descend(read, query, (inner) =>
    method ? readGetter(method, inner) : readStoredField(derived, name, isStatic, inner, read),
  );
}

function readStoredField(derived: ClassNode, name: string, isStatic: boolean, query: Query, read: Node): Dependence[] {
  const { project } = query;
  const chain = getInheritanceChain(derived, project);
  const isSubclass = (node: ClassNode): boolean =>
    node !== derived && !!node.superClass && getInheritanceChain(node, project).includes(derived);
  const writes = [...chain.toReversed(), ...getSourceFile(derived).classes.filter(isSubclass)].flatMap((node) =>
    findFieldWrites(node, name, isStatic, query),
  );
  const isNearWrite = writes.some(({ position }) => getWriteOwner(position, derived) === getWriteOwner(read, derived));
  const localRead = isNearWrite ? read : undefined;
  return memoizeDependences(localRead ?? derived, `field ${isStatic} ${name}`, query, () => {
    const readInitial = (): Dependence[] => {
      for (const node of chain) {
        const initial = readFieldInitializer(node, name, isStatic, query);
        if (initial) return initial;
      }
      // A field that nothing in sight fills is filled by a subclass or from outside.
      return writes.length === 0 ? createSource("unknown", derived.id ?? read) : INDEPENDENT;
    };
    const field = chain.map((node) => findField(node, name, isStatic)).find(Boolean);
    return readLocation(
      { scope: derived, name, initializer: field?.value ?? undefined, writes },
      readInitial,
      query,
      localRead,
    );
  });
}
