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

export function tooLarge(limit: number): string {
  return `The request is larger than ${limit / MEBIBYTE} MiB. "muster run" takes files of any size.`;
}

/** Counts the commas and opening brackets outside strings, without parsing. */
export function refuseCrowdedJson(json: string): void {
  if (json.length <= MOST_JSON_VALUES) return;
  let values = 0;
  let isInString = false;
  for (let at = 0; at < json.length && values <= MOST_JSON_VALUES; at++) {
    const character = json[at];
    if (character === "\\") at++;
    else if (character === '"') isInString = !isInString;
    else if (!isInString && (character === "," || character === "[" || character === "{")) values++;
  }
  if (values <= MOST_JSON_VALUES) return;
  throw new MusterError("too_large", `The request holds more than ${MOST_JSON_VALUES} values. Send it in parts.`);
}

/** Bounds the memory that bodies hold. Each route has its own room, so that no sender of webhooks can hold up uploads. */
export function limitLargeBodies(app: FastifyInstance): void {
  const held = new Map<string | undefined, number>();
  app.addHook("preParsing", (request, reply, _payload, done) => {
    const size = Number(request.headers["content-length"] ?? 0);
    if (size <= MEBIBYTE) return done();
    const { url, bodyLimit } = request.routeOptions;
    // A body past its route's limit is refused unread, or streamed.
    if (size > bodyLimit) return done();
    const hold = (bytes: number): unknown => held.set(url, (held.get(url) ?? 0) + bytes);
    if ((held.get(url) ?? 0) + size > LARGE_BODIES_AT_ONCE) {
      const message = "Too many large requests are under way. Send this one again shortly.";
      return done(new MusterError("unavailable", message, { retry_after: 1 }));
    }
    if (!request.socket.destroyed) {
      hold(size);
      reply.raw.once("close", () => hold(-size));
    }
    done();
  });
}
