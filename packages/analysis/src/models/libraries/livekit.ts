import type { SdkModel } from "../library-model.ts";

export const livekit: SdkModel = {
  packages: /^@livekit\/agents$/,
  helpers: { tool: { config: 0 } },
  functions: { Agent: ["tools"] },
  keyedByName: true,
};
