import type { FlowModel } from "../flow-model.ts";

/** Mastra's input processors. */
export const mastraProcessors: FlowModel = {
  sinks: [
    { name: "addSystem()", role: "system-prompt" },
    { name: "processInputStep", role: "tools", path: ["tools"] },
    { name: "processInputStep", role: "tool-names", path: ["activeTools"] },
    { name: "processInputStep", role: "system-prompt", path: ["systemMessages"] },
  ],
};
