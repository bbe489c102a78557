import type { FlowModel, SinkRow } from "../flow-model.ts";
import { ACTIVE_TOOLS_KEYS, STEP_HOOK_KEYS } from "../sdk-models.ts";

/** The AI SDK's hooks, whose result overrides a request's options. */
export const aiSdkHooks: FlowModel = {
  sinks: STEP_HOOK_KEYS.flatMap((name): SinkRow[] => [
    { name, role: "tools", path: ["tools"] },
    ...ACTIVE_TOOLS_KEYS.map((key): SinkRow => ({ name, role: "tool-names", path: [key] })),
    { name, role: "system-prompt", path: ["system"] },
    { name, role: "system-prompt", path: ["instructions"] },
  ]),
};
