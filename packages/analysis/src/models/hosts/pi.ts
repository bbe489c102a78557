import { prefixNames } from "../flow-model.ts";
import type { FlowModel } from "../flow-model.ts";

/** Extensions of the pi coding agent. */
export const pi: FlowModel = {
  sinks: [
    { name: "setActiveTools()", role: "tool-names", replaces: true },
    { name: "setActiveToolsByName()", role: "tool-names", replaces: true },
    { name: "setSystemPrompt()", role: "system-prompt" },
    { name: "appendSystemPrompt()", role: "system-prompt" },
    { name: "before_agent_start", role: "system-prompt", path: ["systemPrompt"] },
  ],
  lifecycle: {
    conversation: prefixNames("session_", "start switch fork tree shutdown"),
  },
};
