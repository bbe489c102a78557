import { hash } from "node:crypto";
import type { MemberIds } from "./changes.ts";
import type { Acceptance } from "./format.ts";

/** The most replaced orders that one record keeps. */
const MAX_DIGEST_COUNT = 8;

/** The length of `ids` and a hash of them, as in `3:5d1c0e7a92b4`. */
function getDigest(ids: MemberIds): string {
  return `${ids.length}:${hash("sha256", JSON.stringify(ids)).slice(0, 12)}`;
}

/** Whether `ids` is the accepted order, or appends to it. */
function extendsAcceptedOrder({ to }: Acceptance, ids: MemberIds): boolean {
  return getDigest(ids.slice(0, Number.parseInt(to))) === to;
}

/** Whether `acceptance` allows the order `after` to replace the order `before`. */
export function isAccepted(acceptance: Acceptance | undefined, before: MemberIds, after: MemberIds): boolean {
  return (
    acceptance !== undefined && acceptance.from.includes(getDigest(before)) && extendsAcceptedOrder(acceptance, after)
  );
}

/** Records that `after` replaces each of `replaced`, and whatever `previous` allowed one of those to replace. */
export function createAcceptance(
  replaced: MemberIds[],
  after: MemberIds,
  previous: Acceptance | undefined,
): Acceptance {
  const inherited = previous && replaced.some((ids) => extendsAcceptedOrder(previous, ids)) ? previous.from : [];
  const to = getDigest(after);
  const digests = new Set([...replaced.map(getDigest), ...inherited]);
  digests.delete(to);
  return { from: [...digests].slice(0, MAX_DIGEST_COUNT), to };
}
