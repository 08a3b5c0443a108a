import { setTimeout as sleep } from "node:timers/promises";
import { maskedOpening } from "@muster/agents/model/credentials";
import { retryAfterIn } from "@muster/connectors/http";
import { messageOf } from "@muster/schema";
import { APIConnectionError, APIConnectionTimeoutError, APIError } from "openai";
import type { ModelSettings } from "../model-settings.ts";
import type { Question } from "./question.ts";
import { type Completion, serverOf } from "./server.ts";

const ATTEMPTS = 3;
const FIRST_PAUSE = 250;
/** Beside the 5xx. Groq answers 498 when it is full. */
const PASSING = [408, 409, 429, 498];

export interface Failed {
  failure: "timed_out" | "failed";
  cause: string;
  /** How long the server asked to be left alone, in milliseconds. */
  retryAfter?: number;
}

export type Attempted = { attempts: number } & ({ completion: Completion } | Failed);

/** Makes one call, with all its attempts inside one time limit. It throws only when `stop` is signalled. */
export async function attemptCall(settings: ModelSettings, question: Question, stop?: AbortSignal): Promise<Attempted> {
  const deadline = Date.now() + settings.timeout;
  const late = AbortSignal.timeout(settings.timeout);
  const signal = stop ? AbortSignal.any([late, stop]) : late;
  for (let attempts = 1; ; attempts++) {
    try {
      return { attempts, completion: await serverOf(settings).complete(question, signal) };
    } catch (error) {
      stop?.throwIfAborted();
      if (late.aborted || error instanceof APIConnectionTimeoutError) {
        return { attempts, failure: "timed_out", cause: `The model gave no answer in ${settings.timeout / 1000} s.` };
      }
      const retryAfter = (error instanceof APIError && error.headers && retryAfterIn(error.headers)) || undefined;
      const pause = retryAfter ?? FIRST_PAUSE * 2 ** (attempts - 1);
      if (attempts === ATTEMPTS || !mayPass(error) || Date.now() + pause >= deadline) {
        return { attempts, failure: "failed", cause: causeOf(error, settings), retryAfter };
      }
      await sleep(pause, undefined, { signal: stop });
    }
  }
}

function mayPass(error: unknown): boolean {
  if (!(error instanceof APIError) || error instanceof APIConnectionError) return true;
  return error.code !== "insufficient_quota" && (error.status >= 500 || PASSING.includes(error.status));
}

const ADVICE: Record<number, string> = {
  401: "Check MUSTER_MODEL_KEY.",
  403: "Check MUSTER_MODEL_KEY.",
  404: "Check MUSTER_MODEL and MUSTER_MODEL_URL.",
  429: "Its rate limit or quota is used up.",
};

/** A server's own message may repeat the prompt or the key, so only its status and code are passed on. */
function causeOf(error: unknown, { url }: ModelSettings): string {
  if (error instanceof APIConnectionError) return `The model's server at ${new URL(url).host} cannot be reached.`;
  if (error instanceof SyntaxError) return "The model's server did not answer with JSON.";
  if (!(error instanceof APIError)) return maskedOpening(messageOf(error), 200);
  const code = /^[a-z_]{1,40}$/.test(String(error.code ?? error.type ?? "")) ? ` (${error.code ?? error.type})` : "";
  return `The model's server answered ${error.status}${code}. ${ADVICE[error.status] ?? ""}`.trim();
}
