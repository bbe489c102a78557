// Prints this process's CPU time for one unit of a workload, in milliseconds. Usage: record-client.js WORKLOAD URL
const [workload, baseURL] = process.argv.slice(2);
const WARM_UP_COUNT = 5;
const REQUEST_COUNT = 20;
const apiKey = "fake";

const SENDERS = {
  async request() {
    const { default: Anthropic } = await import("@anthropic-ai/sdk");
    const { createAgentRequest } = await import("./watch-fetch.ts");
    const [client, request] = [new Anthropic({ apiKey, baseURL }), createAgentRequest()];
    return () => client.messages.create(request);
  },
  async stream() {
    const { createOpenAI } = await import("@ai-sdk/openai");
    const { streamText } = await import("ai");
    const model = createOpenAI({ apiKey, baseURL }).chat("gpt-5.6");
    return () => streamText({ model, prompt: "Hi" }).text;
  },
};

function getCpuTime() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

if (workload === "start") {
  console.log(getCpuTime());
} else {
  const send = await SENDERS[workload]();
  for (let count = 0; count < WARM_UP_COUNT; count++) await send();
  const start = getCpuTime();
  for (let count = 0; count < REQUEST_COUNT; count++) await send();
  console.log((getCpuTime() - start) / REQUEST_COUNT);
}
