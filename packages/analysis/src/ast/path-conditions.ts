import { memoize } from "../memoize.ts";
import { contains, isFunction, isLoop, walk } from "./nodes.ts";
import type { Node } from "./nodes.ts";

export interface PathCondition {
  test: Node;
  /** The statement or expression that the test belongs to. */
  branchNode: Node;
  /** The truth value that `test` must have for the code to run, if a single one decides. */
  requiredValue?: boolean;
  /** For a `switch`, the labels under which the code runs. */
  labels?: Node[];
}

function getSwitchCondition(branch: Node): PathCondition | undefined {
  const statement = branch.parent;
  if (statement?.type !== "SwitchStatement") return undefined;
  const labels: (Node | null)[] = [];
  for (let index = statement.cases.findIndex((other) => other === branch); index >= 0; index--) {
    const other = statement.cases[index];
    if (!other || (other !== branch && completesAbruptly(other.consequent.at(-1)))) break;
    labels.push(other.test);
  }
  const isDefault = labels.includes(null);
  return { test: statement.discriminant, branchNode: statement, labels: isDefault ? undefined : (labels as Node[]) };
}

function getBranchCondition(child: Node, parent: Node): PathCondition | undefined {
  if (parent.type === "IfStatement" || parent.type === "ConditionalExpression") {
    return child === parent.test
      ? undefined
      : { test: parent.test, branchNode: parent, requiredValue: child === parent.consequent };
  }
  if (parent.type === "LogicalExpression" && child === parent.right && parent.operator !== "??") {
    return { test: parent.left, branchNode: parent, requiredValue: parent.operator === "&&" };
  }
  return parent.type === "SwitchCase" && child !== parent.test ? getSwitchCondition(parent) : undefined;
}

function completesAbruptly(statement: Node | undefined): boolean {
  if (statement?.type === "BlockStatement") return completesAbruptly(statement.body.at(-1));
  return /^(Return|Break|Continue|Throw)Statement$/.test(statement?.type ?? "");
}

/** The conditions that enclose `node`, up to but not including `boundary`. Innermost first. */
export function getEnclosingConditions(node: Node, boundary: Node): PathCondition[] {
  const conditions: PathCondition[] = [];
  for (let child = node; child.parent && child !== boundary; child = child.parent) {
    const condition = getBranchCondition(child, child.parent);
    if (condition) conditions.push(condition);
  }
  return conditions;
}

/** Each `continue` and `return` in an `if` that can skip what follows it, with the conditions under which it is not taken. */
const getEarlyExits = memoize((statement: Node) => {
  const exits: { isReturn: boolean; conditions: PathCondition[] }[] = [];
  walk(statement, (node) => {
    if (node.type === "ContinueStatement" || node.type === "ReturnStatement") {
      const enclosing = getEnclosingConditions(node, statement);
      const isSingle = enclosing.length === 1;
      const conditions = enclosing.map(({ test, branchNode, requiredValue }) => ({
        test,
        branchNode,
        requiredValue: isSingle ? !requiredValue : undefined,
      }));
      exits.push({ isReturn: node.type === "ReturnStatement", conditions });
    }
    return !isFunction(node) && !isLoop(node);
  });
  return exits;
});

/**
 * The control dependences of `node` within `boundary`: its enclosing conditions, and the early exits before it.
 * An exit from `boundary` itself counts only with `includesBoundaryExits`.
 */
export function getPathConditions(node: Node, boundary: Node, includesBoundaryExits = false): PathCondition[] {
  const conditions = getEnclosingConditions(node, boundary);
  const ancestors: Node[] = [];
  for (let child = node; child.parent && child !== boundary; child = child.parent) ancestors.push(child);
  const outermostLoop = ancestors.findLastIndex(isLoop);
  const outermostFunction = ancestors.findLastIndex(isFunction);
  ancestors.forEach((child, index) => {
    const parent = child.parent;
    const siblings =
      parent?.type === "BlockStatement" ? parent.body : parent?.type === "SwitchCase" ? parent.consequent : [];
    for (const sibling of siblings) {
      if (sibling === child) break;
      for (const exit of sibling.type === "IfStatement" ? getEarlyExits(sibling) : []) {
        if (includesBoundaryExits || index < (exit.isReturn ? outermostFunction : outermostLoop)) {
          conditions.push(...exit.conditions);
        }
      }
    }
  });
  return conditions;
}

function leavesBlock(statement: Node | undefined): boolean {
  return /^(?:Return|Throw|Continue)/.test(statement?.type ?? "");
}

/** Whether two nodes are in opposite arms of an `if`, or the first is followed by leaving the function. */
export function areExclusive(first: Node, second: Node): boolean {
  for (let at: Node = first; at.parent && !contains(at, second); at = at.parent) {
    const { parent } = at;
    if (parent.type === "IfStatement" && parent.alternate && contains(parent.alternate, second)) {
      return at === parent.consequent;
    }
    if (at.type === "BlockStatement" && leavesBlock(at.body.at(-1))) return true;
    if (at.type === "CatchClause") return true;
    if (at.type === "SwitchCase" && (contains(parent, second) || leavesBlock(at.consequent.at(-1)))) return true;
  }
  return false;
}
