// Speaks the arena's protocol as JSON lines. The moves are chosen in racehorse.mjs.
// Standard output is for answers alone: log with console.error.

import { createInterface } from "node:readline";
import { choose } from "./racehorse.mjs";

const send = (answer) => console.log(JSON.stringify(answer));

let game;

function answer(message) {
  const { type, id, view, legal } = message;
  if (type === "start") game = message.game;
  if (type !== "act") return { type: "ready", id };
  try {
    return { type: "action", id, action: game === "racehorse" ? choose(view, legal) : legal[0] };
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
