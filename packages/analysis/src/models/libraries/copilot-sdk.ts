import type { SdkModel } from "../library-model.ts";

export const copilotSdk: SdkModel = {
  packages: /^@github\/copilot-sdk$/,
  helpers: { defineTool: { name: 0, config: 1 } },
  clientMethods: { createSession: ["tools"] },
};
