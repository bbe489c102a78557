import { createSources, prefixNames } from "../flow-model.ts";
import type { FlowModel } from "../flow-model.ts";

export const webFrameworks: FlowModel = {
  sources: [
    ...createSources("request", ["next/headers:headers()", "next/headers:cookies()"]),
    ...createSources("environment", [
      "cloudflare:workers:env",
      ...prefixNames("$env/", "static/private: static/public: dynamic/private: dynamic/public:"),
    ]),
  ],
  lifecycle: {
    construction: [
      ...["ngOnInit", "onModuleInit", "onApplicationBootstrap", "onInit", "onStart", "onReady", "onLoad", "onload"],
      ...["ready", "clientReady", "listening"],
    ],
  },
};
