// Speaks the arena's protocol as JSON lines. The moves are chosen in strategy.mjs.
// Standard output is for answers alone: log with console.error.

import { createInterface } from "node:readline";
import { choose, start } from "./strategy.mjs";

const send = (answer) => console.log(JSON.stringify(answer));

function answer(message) {
  const { type, id, view, legal } = message;
  if (type === "start") start(message);
  if (type !== "act") return { type: "ready", id };
  try {
    return { type: "action", id, action: choose(view, legal) };
  } catch (error) {
    return { type: "error", id, message: String(error.stack ?? error) };
  }
}

send({ type: "hello", protocol: 1 });
for await (const line of createInterface({ input: process.stdin })) {
  const message = JSON.parse(line);
  if (message.type === "quit") process.exit(0);
  send(answer(message));
}
