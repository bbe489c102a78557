export * from "./coverage.ts";
export {
  findOrderListNames,
  getListName,
  getLocalName,
  isOrderListName,
  mayContainOrderLists,
} from "./declarations.ts";
export { formatMemberId, getMemberId, isRuntimeId } from "./entries.ts";
export * from "./find.ts";
export { getListId, OrderList, splitListId, unwrapFreeze } from "./order-list.ts";
export * from "./rearrangements.ts";
export * from "./sent-lists.ts";
export { findListUses } from "./uses.ts";
export type { ListUse } from "./uses.ts";
