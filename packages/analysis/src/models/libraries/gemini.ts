import type { SdkModel } from "../library-model.ts";

export const gemini: SdkModel = {
  packages: /^@google(\/genai|\/generative-ai|-cloud\/vertexai)(\/|$)/,
  isAudited: true,
  provider: "google",
  types: ["FunctionDeclaration"],
  rewrites: "parameters",
  toolType: { from: "@google/genai", name: "FunctionDeclaration" },
  methods: {
    "models.generateContent": ["config", "tools"],
    "models.generateContentStream": ["config", "tools"],
    "chats.create": ["config", "tools"],
    "interactions.create": ["tools"],
    getGenerativeModel: ["tools"],
  },
};
