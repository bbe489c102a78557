import { agentKit } from "./agent-kit.ts";
import { ai } from "./ai.ts";
import { anthropic } from "./anthropic.ts";
import { bedrock } from "./bedrock.ts";
import { claudeAgent } from "./claude-agent.ts";
import { cohere } from "./cohere.ts";
import { copilotSdk } from "./copilot-sdk.ts";
import { copilotkit } from "./copilotkit.ts";
import { effect } from "./effect.ts";
import { fastmcp } from "./fastmcp.ts";
import { firebase } from "./firebase.ts";
import { gemini } from "./gemini.ts";
import { genkit } from "./genkit.ts";
import { googleAdk } from "./google-adk.ts";
import { groq } from "./groq.ts";
import { langchain } from "./langchain.ts";
import { livekit } from "./livekit.ts";
import { llamaindex } from "./llamaindex.ts";
import { mastra } from "./mastra.ts";
import { mcp } from "./mcp.ts";
import { mistral } from "./mistral.ts";
import { ollama } from "./ollama.ts";
import { openaiAgents } from "./openai-agents.ts";
import { openaiChat } from "./openai-chat.ts";
import { openaiResponses } from "./openai-responses.ts";
import { opencode } from "./opencode.ts";
import { openrouter } from "./openrouter.ts";
import { piAgent } from "./pi-agent.ts";
import { piAi } from "./pi-ai.ts";
import { strands } from "./strands.ts";
import { tanstack } from "./tanstack.ts";
import { voltagent } from "./voltagent.ts";
import { vscode } from "./vscode.ts";

/** Every library model by name. Where two match a call or a type, the earlier one applies. */
export const LIBRARY_MODELS = {
  anthropic,
  "claude-agent": claudeAgent,
  "openai-chat": openaiChat,
  "openai-responses": openaiResponses,
  "openai-agents": openaiAgents,
  ai,
  langchain,
  gemini,
  bedrock,
  mastra,
  mcp,
  "agent-kit": agentKit,
  cohere,
  "copilot-sdk": copilotSdk,
  copilotkit,
  effect,
  fastmcp,
  firebase,
  genkit,
  "google-adk": googleAdk,
  groq,
  livekit,
  llamaindex,
  mistral,
  ollama,
  opencode,
  openrouter,
  "pi-agent": piAgent,
  "pi-ai": piAi,
  strands,
  tanstack,
  voltagent,
  vscode,
};
