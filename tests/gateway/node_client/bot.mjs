// A bot that uses the official Node client, with no setting of its own.
import { createInterface } from "node:readline";
import OpenAI from "openai";

const client = new OpenAI();
const say = (message) => console.log(JSON.stringify(message));
const asking = (content) => ({ model: "small", messages: [{ role: "user", content }] });
const tools = [{ type: "function", function: { name: "play", parameters: { type: "object" } } }];

const ways = [
  async () => (await client.chat.completions.create(asking("plain"))).choices[0].message.content,
  async () => {
    let text = "";
    const stream = await client.chat.completions.create({ ...asking("stream"), stream: true });
    for await (const chunk of stream) text += chunk.choices[0].delta.content ?? "";
    return text;
  },
  async () => {
    const stream = client.chat.completions.stream({ ...asking("tool"), tools });
    const [call] = (await stream.finalMessage()).tool_calls;
    return JSON.parse(call.function.arguments).action;
  },
];

say({ type: "hello", protocol: 1 });
for await (const line of createInterface({ input: process.stdin })) {
  const { type, id } = JSON.parse(line);
  if (type === "quit") break;
  if (type === "act") say({ type: "action", id, action: Number(await ways.shift()()) });
  else say({ type: "ready", id });
}
