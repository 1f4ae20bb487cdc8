// Calls spawn_task once through an official client, and prints the result as JSON.
// Usage: node call.js CLIENT PROGRAM CONTRACT
import process from "node:process";

const [kind, program, contract] = process.argv.slice(2);
const info = { name: "sdk-test", version: "1" };
const server = { command: program, args: ["mcp"], env: process.env };
const request = { name: "spawn_task", arguments: JSON.parse(contract) };

async function connectFirstGeneration() {
  const { Client } = await import("@modelcontextprotocol/sdk/client/index.js");
  const { StdioClientTransport } = await import("@modelcontextprotocol/sdk/client/stdio.js");
  const client = new Client(info);
  await client.connect(new StdioClientTransport(server));
  return client;
}

async function connectSecondGeneration(options) {
  const { Client } = await import("@modelcontextprotocol/client");
  const { StdioClientTransport } = await import("@modelcontextprotocol/client/stdio");
  const client = new Client(info, options);
  await client.connect(new StdioClientTransport(server));
  return client;
}

const connectors = {
  "sdk": connectFirstGeneration,
  "sdk-task": connectFirstGeneration,
  "client": () => connectSecondGeneration({}),
  "client-auto": () => connectSecondGeneration({ versionNegotiation: { mode: "auto" } }),
  "client-stateless": () =>
    connectSecondGeneration({ versionNegotiation: { mode: { pin: "2026-07-28" } } }),
};

async function callAsTask(client) {
  let taskId;
  for await (const message of client.experimental.tasks.callToolStream(request)) {
    if (message.type === "taskCreated") taskId = message.task.taskId;
    if (message.type === "result") return { ...message.result, taskId };
    if (message.type === "error") throw message.error;
  }
  throw new Error("the task gave no result");
}

const client = await connectors[kind]();
const errors = [];
client.onerror = (error) => errors.push(String(error));
await client.listTools();
const result = kind === "sdk-task" ? await callAsTask(client) : await client.callTool(request);
await client.close();
process.stdout.write(`${JSON.stringify({ result, errors })}\n`);
