import type { SdkModel } from "../library-model.ts";

export const fastmcp: SdkModel = {
  packages: /^fastmcp$/,
  clientMethods: { addTools: [] },
};
