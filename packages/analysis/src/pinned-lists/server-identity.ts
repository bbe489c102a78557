import {
  getMemberName,
  getReceiver,
  getRootObject,
  isCall,
  isFunction,
  someNode,
  unwrapExpression,
} from "../ast/nodes.ts";
import type { Node } from "../ast/nodes.ts";
import { isReference, resolveBinding } from "../ast/scope.ts";
import type { Binding } from "../ast/scope.ts";
import { evaluate } from "../interpreter/expressions.ts";
import type { Frame } from "../interpreter/frame.ts";
import type { Value } from "../interpreter/values.ts";

const MAX_DEPTH = 4;
const MAX_FIELD_COUNT = 30;

/** The object that `value` is. Assigning a field of an external object turns it into a record that spreads it. */
function getUnderlyingValue(value: Value): Value {
  return (value.kind === "collection" && value.entries[0]?.spreadSource) || value;
}

/** What distinguishes two evaluations of one `new` expression, and is shared by all copies of one. */
function getAllocation(value: Value): unknown {
  if (value.kind === "external") return value.args;
  if (value.kind === "instance") return value.construction ?? value;
  return value.kind === "collection" ? value.frame : undefined;
}

/** Decides which expressions refer to one MCP server. */
export class ServerIdentity {
  /** Set while the server's initializer is traced. That evaluates it again, so only the allocation site can match. */
  ignoresAllocation = false;
  readonly #declaration: Node;
  readonly #server: Value;
  /** The variables that are known to hold the server, directly or in a field. */
  readonly #bindings = new Set<Binding | undefined>();

  constructor(declaration: Node, server: Value) {
    this.#declaration = declaration;
    this.#server = getUnderlyingValue(server);
  }

  addReference(node: Node): void {
    this.#bindings.add(resolveBinding(getRootObject(node)));
  }

  /** False if `node` mentions nothing that holds the server. Evaluating every argument would read most of a project. */
  #mayMentionServer(node: Node, aliasDepth = 0): boolean {
    const isMention = (child: Node): boolean => {
      if (child === ("node" in this.#server && this.#server.node) || child.type === "ThisExpression") return true;
      const binding = isReference(child) ? resolveBinding(child) : undefined;
      if (!binding || this.#bindings.has(binding)) return binding !== undefined;
      const initializer =
        aliasDepth < MAX_DEPTH && binding.declaration.type === "VariableDeclarator" && binding.declaration.init;
      return !!initializer && !isFunction(initializer) && this.#mayMentionServer(initializer, aliasDepth + 1);
    };
    // The result of another call is not followed, apart from a constructor's.
    return someNode(node, isMention, (child) => !isFunction(child) && child.type !== "CallExpression");
  }

  /** Whether `node` is the server, one of its members, or a chain of its methods. */
  isServerChain(node: Node, frame: Frame): boolean {
    for (let link: Node | undefined = unwrapExpression(node); link; link &&= unwrapExpression(link)) {
      if (!isCall(link) && this.#matchesNode(link, frame, 0)) return true;
      if (isCall(link)) link = getReceiver(link);
      else link = link.type === "MemberExpression" && getMemberName(link) !== undefined ? link.object : undefined;
    }
    return false;
  }

  /** Whether `node` is the server, or an object that has it as a field or a constructor argument. */
  containsServer(node: Node, frame: Frame): boolean {
    const value = unwrapExpression(node);
    if (value.type === "ObjectExpression") {
      return value.properties.some((part) =>
        this.containsServer(part.type === "Property" ? part.value : part.argument, frame),
      );
    }
    return (
      /^(?:Identifier|MemberExpression|ThisExpression|NewExpression)$/.test(value.type) &&
      this.#mayMentionServer(value) &&
      this.#matchesNode(value, frame, 1)
    );
  }

  #matchesNode(node: Node, frame: Frame, fieldDepth: number): boolean {
    return (
      resolveBinding(node)?.declaration === this.#declaration ||
      this.#matchesValue(evaluate(node, frame), fieldDepth, 0)
    );
  }

  #matchesValue(input: Value, fieldDepth: number, unionDepth: number): boolean {
    if (input.kind === "union") {
      if (input.isOverCallers || unionDepth > MAX_DEPTH) return false;
      return input.members.some(({ value }) => this.#matchesValue(value(), fieldDepth, unionDepth + 1));
    }
    const [value, server] = [getUnderlyingValue(input), this.#server];
    const allocation = getAllocation(value);
    if (allocation && value.kind !== "literal" && server.kind !== "literal" && value.node === server.node) {
      return this.ignoresAllocation || allocation === getAllocation(server);
    }
    if (fieldDepth === 0) return false;
    const isRecord = input.kind === "collection" && input.shape === "record" && !input.tool;
    const fields = isRecord
      ? input.entries.map((entry) => entry.value)
      : input.kind === "instance"
        ? input.construction?.args
        : [];
    return (fields ?? [])
      .slice(0, MAX_FIELD_COUNT)
      .some((field) => this.#matchesValue(field(), fieldDepth - 1, unionDepth));
  }
}
