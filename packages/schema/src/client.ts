import { type ErrorCode, MusterError } from "./errors.ts";
import { routeOf } from "./operations/contract.ts";
import { type Input, type OperationName, type Output, operations } from "./operations/index.ts";

export interface ClientOptions {
  url: string;
  /** A page has a cookie in its place. */
  token?: string;
  headers?: Record<string, string>;
  /** Gets a refusal that had no effect and names a time to wait. Once it resolves, the request is sent again. */
  waitOut?(refusal: MusterError, seconds: number): Promise<void>;
}

export interface CallOptions {
  /** Makes a write safe to send again: under one key it takes effect once. */
  idempotencyKey?: string;
}

export type Client = <Name extends OperationName>(
  name: Name,
  input: Input<Name>,
  options?: CallOptions,
) => Promise<Output<Name>>;

/** Calls any operation by name, with its types. A refusal is thrown as a `MusterError`. */
export function createClient(options: ClientOptions): Client {
  return async (name, input, { idempotencyKey } = {}) => {
    const { method, target, body } = requestFor(name, input);
    const headers = {
      accept: "application/json",
      ...(body && { "content-type": "application/json" }),
      ...(idempotencyKey !== undefined && { "idempotency-key": idempotencyKey }),
    };
    const response = await send(options, target, { method, body, headers });
    return (response.status === 204 ? null : await response.json()) as Output<typeof name>;
  };
}

/** One request, also for the routes that stream. A refusal is thrown as a `MusterError`. */
export async function send(
  options: ClientOptions,
  target: string,
  init: RequestInit & { headers?: Record<string, string> } = {},
): Promise<Response> {
  const { url, token, headers, waitOut } = options;
  const response = await fetch(url.replace(/\/$/, "") + target, {
    ...init,
    headers: { ...(token && { authorization: `Bearer ${token}` }), ...init.headers, ...headers },
  }).catch(() => {
    throw new MusterError("unavailable", `Nothing answers at ${url}. Start Muster with "muster up".`);
  });
  if (response.ok) return response;
  const refusal = await refusalIn(response);
  const seconds = refusal.details.retry_after;
  if (!waitOut || typeof seconds !== "number") throw refusal;
  await waitOut(refusal, seconds);
  return send(options, target, init);
}

function requestFor(name: OperationName, input: object): { method: string; target: string; body?: string } {
  const { method, path } = routeOf(operations[name]);
  const rest = new Map(Object.entries(input).filter(([, value]) => value !== undefined));
  const target = path.replace(/:(\w+)/g, (_, key: string) => {
    const value = rest.get(key) ?? operations[name].input.parse(input)[key as never];
    rest.delete(key);
    return encodeURIComponent(String(value));
  });
  if (method !== "GET") return { method, target, body: JSON.stringify(Object.fromEntries(rest)) };
  const query = [...rest].flatMap(([key, value]) =>
    [value].flat().map((item): [string, string] => [key, String(item)]),
  );
  return { method, target: `${target}?${new URLSearchParams(query)}` };
}

async function refusalIn(response: Response): Promise<MusterError> {
  const answer = (await response.json().catch(() => ({}))) as { error?: { code: ErrorCode; message: string } };
  if (!answer.error?.code) {
    return new MusterError("unavailable", `${response.url} answered ${response.status}, and not as Muster does.`);
  }
  const { code, message, ...details } = answer.error;
  return new MusterError(code, message, details);
}
