import type { Readable } from "node:stream";
import { MusterError } from "@muster/schema";
import type { FastifyInstance } from "fastify";

export const MEBIBYTE = 2 ** 20;

/** Room for the longest search, in any script. */
export const HEAD_LIMIT = 128 * 1024;
export const BODY_LIMIT = 8 * MEBIBYTE;
/** The most that GitHub and GitLab send. */
export const HOOK_LIMIT = 25 * MEBIBYTE;
export const LARGE_BODIES_AT_ONCE = 128 * MEBIBYTE;
/** Parsed and checked, a value takes a hundred times the memory of its two bytes. */
export const MOST_JSON_VALUES = 250_000;

export function tooLarge(limit: number): MusterError {
  const message = `The request is larger than ${limit / MEBIBYTE} MiB. "muster run" takes files of any size.`;
  return new MusterError("too_large", message);
}

function isEscaped(json: string, at: number): boolean {
  let start = at;
  while (json[start - 1] === "\\") start--;
  return (at - start) % 2 === 1;
}

function closingQuote(json: string, opening: number): number {
  let at = json.indexOf('"', opening + 1);
  while (isEscaped(json, at)) at = json.indexOf('"', at + 1);
  return at < 0 ? json.length : at;
}

/** Counts the commas and opening brackets outside strings, without parsing. */
export function refuseCrowdedJson(json: string): void {
  if (json.length <= MOST_JSON_VALUES) return;
  let values = 0;
  for (let at = 0; at < json.length && values <= MOST_JSON_VALUES; at++) {
    const character = json[at];
    if (character === '"') at = closingQuote(json, at);
    else if (character === "," || character === "[" || character === "{") values++;
  }
  if (values <= MOST_JSON_VALUES) return;
  throw new MusterError("too_large", `The request holds more than ${MOST_JSON_VALUES} values. Send it in parts.`);
}

/** Bounds the memory that bodies hold. Each route has its own room, so that no sender of webhooks can hold up uploads. */
export function limitLargeBodies(app: FastifyInstance): void {
  const held = new Map<string | undefined, number>();
  app.addHook("preParsing", ({ headers, routeOptions, raw }, reply, _payload, done) => {
    const declared = Number(headers["content-length"] ?? 0);
    if (declared <= MEBIBYTE && !headers["transfer-encoding"]) return done();
    const { url, bodyLimit } = routeOptions;
    let own = 0;
    const hold = (size: number): boolean => {
      const total = (held.get(url) ?? 0) - own + size;
      if (total > LARGE_BODIES_AT_ONCE) return false;
      held.set(url, total);
      own = size;
      return true;
    };
    if (raw.socket.destroyed) return done();
    reply.raw.once("close", () => hold(0));
    if (declared && declared <= bodyLimit) return hold(declared) ? done() : done(noRoom());

    // What is past its route's limit is refused or streamed, and so takes no more room.
    const stop = watchSize(raw, (size) => {
      if (size <= MEBIBYTE || hold(Math.min(size, bodyLimit))) return;
      stop();
      // A parser that still reads lets go of what it has and refuses, while the connection stays for the answer.
      if (raw.listenerCount("error")) raw.emit("error", noRoom());
    });
    reply.raw.once("close", stop);
    done();
  });
}

/** Tells how much of a body its parser has read, until it is stopped. */
function watchSize(body: Readable, onGrowth: (size: number) => void): () => void {
  let size = 0;
  const count = (bytes: Buffer): void => {
    size += bytes.length;
    onGrowth(size);
  };
  // Paused, so that no byte flows before the parser listens.
  body.pause().on("data", count);
  return () => body.off("data", count);
}

function noRoom(): MusterError {
  const message = "Too many large requests are under way. Send this one again shortly.";
  return new MusterError("unavailable", message, { retry_after: 1 });
}
