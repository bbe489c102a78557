import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { ListToolsRequestSchema, type Tool } from "@modelcontextprotocol/sdk/types.js";

const ROW_LIMIT = 500;

const RUN_QUERY_DESCRIPTION = `
                        Run a read-only SQL query.

                        Rules:
                          - at most ${ROW_LIMIT} rows come back
                          - quote names like \`this\`
                        // this line is text, not a comment
                    `;

const DESCRIBE_TABLE_DESCRIPTION = `Describe the columns of a table.
                        Columns:	name	type
  Views work too.`;

// Order is part of the prompt cache's key: add new tools at the end.
const TOOL_ORDER = ["run_query", "describe_table"] as const;

/** Lists the tools in the given order. */
function inOrder<Name extends string, T>(order: readonly Name[], tools: Record<Name, T>): T[] {
    return order.map((name) => tools[name]);
}

export function createWarehouseServer(name: string) {
    const server = new Server({ name, version: "2.1.0" }, { capabilities: { tools: {} } });

    server.setRequestHandler(ListToolsRequestSchema, async () => {
        return {
            tools: inOrder<string, Tool>(TOOL_ORDER, {
                run_query: {
                    name: "run_query",
                    description: RUN_QUERY_DESCRIPTION,
                    inputSchema: {
                        type: "object",
                        properties: { sql: { type: "string" } },
                        required: ["sql"],
                    },
                },
                describe_table: {
                    name: "describe_table",
                    description: DESCRIBE_TABLE_DESCRIPTION,
                    inputSchema: {
                        type: "object",
                        properties: {
                            /* Schema-qualified, such as sales.orders. */
                            table: { type: "string" },
                        },
                    },
                },
            }),
        };
    });

    return server;
}
