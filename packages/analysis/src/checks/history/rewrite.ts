import type { Node } from "../../ast/nodes.ts";
import type { HistoryFault } from "../violation.ts";

/** Code that makes a list's earlier elements differ from one run to the next. It is a violation if the list is a history. */
export interface Rewrite {
  fault: HistoryFault;
  /** The code to change. */
  node: Node;
  /** The list that is read. Undefined where a model row or a query shows that it is a history. */
  list: Node | undefined;
  /** The expressions that evaluate to the rewritten list. */
  results: readonly Node[];
  /** The variable whose list is modified in place. */
  modifiedList?: Node;
  /** Whether a message object is modified, which a shallow copy of the list shares. */
  modifiesElement?: boolean;
  /** The size that is kept. A test against another size makes the rewrite occasional. */
  limit?: Node;
  /** Other code that explains it. */
  related?: Node;
}
