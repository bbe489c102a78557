import {
  type BedrockRuntimeClient,
  ConverseCommand,
  type Tool,
} from "@aws-sdk/client-bedrock-runtime";

const READ_HUMIDITY_DESCRIPTION = "Read the humidity of one bay.";

const OPEN_VENTS_DESCRIPTION = "Open the roof vents.";

// Order is part of the prompt cache's key: add new tools at the end.
const TOOL_ORDER = ["read_humidity", "open_vents"] as const;

/** Lists the tools in the given order. */
function inOrder<Name extends string, T>(
  order: readonly Name[],
  tools: Record<Name, T>,
): T[] {
  return order.map((name) => tools[name]);
}

export class Greenhouse {
  constructor(private readonly client: BedrockRuntimeClient) {}

  async ask(text: string) {
    const { output } = await this.client.send(
      new ConverseCommand({
        modelId: "anthropic.claude-opus-5",
        messages: [{ role: "user", content: [{ text }] }],
        toolConfig: {
          tools: [
            ...inOrder<string, Tool>(TOOL_ORDER, {
              read_humidity: {
                toolSpec: {
                  name: "read_humidity",
                  description: READ_HUMIDITY_DESCRIPTION,
                  inputSchema: { json: { type: "object", properties: { bay: { type: "integer" } } } },
                },
              },
              open_vents: {
                toolSpec: {
                  name: "open_vents",
                  description: OPEN_VENTS_DESCRIPTION,
                  inputSchema: { json: { type: "object", properties: {} } },
                },
              },
            }),
            // Everything above is cached.
            { cachePoint: { type: "default" } },
          ],
        },
      }),
    );
    return output;
  }
}
