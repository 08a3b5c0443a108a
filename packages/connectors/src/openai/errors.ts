// Each server that speaks OpenAI's protocol words its errors in its own way.
import { type ModelRequest, type ModelServer, messageOf } from "@muster/schema";
import { attempt } from "es-toolkit";
import { APIConnectionError, APIError } from "openai";

/** The library reads `{error: {message}}` alone. Gemini puts that in a list, and vLLM and others leave out a level. */
export async function withUsualError(response: Response): Promise<Response> {
  if (response.ok) return response;
  const text = await response.text();
  const [body] = [attempt(() => JSON.parse(text))[1] ?? text].flat();
  const error = body?.error ?? body;
  const message = typeof error === "string" ? error : (error?.message ?? error?.detail);
  const { status, headers } = response;
  return Response.json({ error: { code: error?.code, n_ctx: error?.n_ctx, message } }, { status, headers });
}

/** Beside the 5xx. Groq answers 498 when it is full. */
const TRANSIENT = [408, 409, 429, 498];

export function isTransient(error: unknown): boolean {
  if (!(error instanceof APIError) || error instanceof APIConnectionError) return true;
  return error.code !== "insufficient_quota" && (error.status >= 500 || TRANSIENT.includes(error.status));
}

const TOO_LONG = /context[ _](?:length|size|window)|prompt is too long|exceeds the maximum number of tokens/i;
const STATED_LIMIT = /(?:context length is|context size \(|tokens allowed \(|tokens >) ?(\d+)/i;

/** If a request did not fit: the context that the server says it has, or else Infinity. */
export function contextIn(error: unknown): number | undefined {
  if (!(error instanceof APIError) || error.status === 429) return undefined;
  if (error.status !== 413 && !TOO_LONG.test(`${error.code} ${error.message}`)) return undefined;
  const { n_ctx } = (error.error ?? {}) as { n_ctx?: number };
  return Number(n_ctx ?? STATED_LIMIT.exec(error.message)?.[1] ?? Number.POSITIVE_INFINITY);
}

const ADVICE: Record<number, string> = {
  401: "Check MUSTER_MODEL_KEY.",
  403: "Check MUSTER_MODEL_KEY.",
  404: "Check MUSTER_MODEL and MUSTER_MODEL_URL.",
  429: "Its rate limit or quota is used up.",
};

const LONGEST_MESSAGE = 300;
/** So many characters in a row that are also in the request were taken from it. */
const ECHO = 20;

/** All members read a cause, so it ends where the server starts to repeat what may be one member's text. */
function withoutEcho(message: string, { key }: ModelServer, { messages }: ModelRequest): string {
  const said = (key ? message.replaceAll(key, "[masked]") : message).replace(/\s+/g, " ").trim();
  const sent = messages.at(-1)?.content ?? "";
  let end = 0;
  const isEcho = (): boolean => end + ECHO <= said.length && sent.includes(said.slice(end, end + ECHO));
  while (end < Math.min(said.length, LONGEST_MESSAGE) && !isEcho()) end++;
  return end < said.length ? `${said.slice(0, end).toWellFormed()}…` : said;
}

export function causeOf(error: unknown, server: ModelServer, request: ModelRequest): string {
  if (error instanceof APIConnectionError)
    return `The model's server at ${new URL(server.url).host} cannot be reached.`;
  if (error instanceof SyntaxError) return "The model's server did not answer with JSON.";
  if (!(error instanceof APIError)) return withoutEcho(messageOf(error), server, request);
  const { message } = (error.error ?? {}) as { message?: unknown };
  const said = typeof message === "string" && message ? `: "${withoutEcho(message, server, request)}"` : "";
  return `The model's server answered ${error.status}${said}. ${ADVICE[error.status] ?? ""}`.trim();
}
