import { createParser } from "eventsource-parser";
import { type ClientOptions, send } from "./client.ts";
import { MusterError } from "./errors.ts";
import { routeOf } from "./operations/contract.ts";
import { type Input, type Output, operations } from "./operations/index.ts";

/** Calls an operation that streams, and hands on its progress. A refusal is thrown as a `MusterError`. */
export async function callStreaming<Name extends "chat" | "eval_run">(
  options: ClientOptions,
  name: Name,
  input: Input<Name>,
  onProgress: (text: string) => void,
): Promise<Output<Name>> {
  const { method, path } = routeOf(operations[name]);
  const headers = { "content-type": "application/json", accept: "text/event-stream" };
  const { body } = await send(options, path, { method, headers, body: JSON.stringify(input) });
  let result: Output<Name> | undefined;
  const parser = createParser({
    onEvent({ event, data }) {
      const value = JSON.parse(data);
      if (event === "error") throw new MusterError(value.error.code, value.error.message);
      if (event === "result") result = value;
      else onProgress(value.text);
    },
  });
  for await (const text of body?.pipeThrough(new TextDecoderStream()) ?? []) parser.feed(text);
  if (!result) throw new MusterError("unavailable", "The server stopped before it answered. Ask again.");
  return result;
}
