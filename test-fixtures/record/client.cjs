// Sends one turn of a conversation whose system prompt changes with the turn.
function createBody(turn) {
  const texts = ["Where is my order?", "In transit.", "When does it arrive?", "Tomorrow.", "Thanks."];
  return JSON.stringify({
    model: "claude-sonnet-5",
    system: `You track parcels for customers. This is turn ${turn} of the chat.`, // cause: system
    messages: texts.slice(0, 2 * turn - 1).map((content, index) => ({ role: index % 2 ? "assistant" : "user", content })),
    api_key: "fake-key-in-body",
  });
}

exports.createBody = createBody;
exports.sendTurn = async (turn, url = process.env.STUB_URL) => {
  const headers = { "x-api-key": "fake-key-in-header" };
  const response = await fetch(`${url}/v1/messages?key=fake-key-in-query`, { method: "POST", headers, body: createBody(turn) });
  return response.json();
};
