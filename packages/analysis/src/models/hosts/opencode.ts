import type { FlowModel } from "../flow-model.ts";

/** OpenCode's plugins. A hook writes into its second argument, and an agent's configuration has a `prompt`. */
export const opencode: FlowModel = {
  sinks: [
    { name: "system.push()", role: "system-prompt" },
    { name: "system.unshift()", role: "system-prompt" },
  ],
};

/** The type whose `prompt` is a system prompt. */
export const AGENT_CONFIGURATION_TYPE = "AgentConfig";
