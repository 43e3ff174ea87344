// Speaks the arena's protocol over ZeroMQ. The moves are chosen in racehorse.mjs.

import { decode, encode } from "@msgpack/msgpack";
import { Request } from "zeromq";
import { choose } from "./racehorse.mjs";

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

const socket = new Request({ linger: 0 });
socket.connect(process.env.ARENA_ENDPOINT);
await socket.send(encode({ type: "hello", protocol: 1 }));
for await (const [frame] of socket) {
  const message = decode(frame);
  if (message.type === "quit") break;
  await socket.send(encode(answer(message)));
}
socket.close();
