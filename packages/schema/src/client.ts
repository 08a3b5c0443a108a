import { type ErrorCode, MusterError } from "./errors.ts";
import type { Contract } from "./operations/contract.ts";
import type { Input, OperationName, Output } from "./operations/index.ts";
import routes from "./operations/routes.json" with { type: "json" };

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

/** As much of a `Response` as an operation needs. */
export interface Answer {
  url: string;
  status: number;
  json(): Promise<unknown>;
}

export type Transport<Got extends Answer = Answer, Sent = { method: string; body?: string }> = (
  url: string,
  request: Sent & { headers?: Record<string, string> },
) => Promise<Got>;

/** Calls any operation by name, with its types. A refusal is thrown as a `MusterError`. */
export function createClient(options: ClientOptions, transport: Transport = fetch): Client {
  return async (name, input, { idempotencyKey } = {}) => {
    const { method, target, body } = await requestFor(name, input);
    const headers = {
      accept: "application/json",
      ...(body && { "content-type": "application/json" }),
      ...(idempotencyKey !== undefined && { "idempotency-key": idempotencyKey }),
    };
    const response = await exchange(transport, options, target, { method, body, headers });
    return (response.status === 204 ? null : await response.json()) as Output<typeof name>;
  };
}

/** One request, also for the routes that stream. A refusal is thrown as a `MusterError`. */
export function send(
  options: ClientOptions,
  target: string,
  init: RequestInit & { headers?: Record<string, string> } = {},
): Promise<Response> {
  return exchange<Response, RequestInit>(fetch, options, target, init);
}

async function exchange<Got extends Answer, Sent>(
  transport: Transport<Got, Sent>,
  options: ClientOptions,
  target: string,
  init: Sent & { headers?: Record<string, string> },
): Promise<Got> {
  const { url, token, headers, waitOut } = options;
  const response = await transport(url.replace(/\/$/, "") + target, {
    ...init,
    headers: { ...(token && { authorization: `Bearer ${token}` }), ...init.headers, ...headers },
  }).catch(() => {
    throw new MusterError("unavailable", `Nothing answers at ${url}. Start Muster with "muster up".`);
  });
  if (response.status < 300) return response;
  const refusal = await refusalIn(response);
  const seconds = refusal.details.retry_after;
  if (!waitOut || typeof seconds !== "number") throw refusal;
  await waitOut(refusal, seconds);
  return exchange(transport, options, target, init);
}

/** The contracts are slow to load, so a client reads them only for what their generated table of routes lacks. */
async function contractOf(name: OperationName): Promise<Contract> {
  const contract = (await import("./operations/index.ts")).operations[name];
  if (!contract) throw new MusterError("invalid", `There is no operation "${name}". /docs on the server lists them.`);
  return contract;
}

async function requestFor(
  name: OperationName,
  input: object,
): Promise<{ method: string; target: string; body?: string }> {
  const route = (routes as Record<string, string>)[name] ?? (await contractOf(name)).route;
  const [method = "", path = ""] = route.split(" ");
  const rest = new Map(Object.entries(input).filter(([, value]) => value !== undefined));
  let target = path;
  for (const [mark, key = ""] of path.matchAll(/:(\w+)/g)) {
    const value = rest.get(key) ?? (await contractOf(name)).input.parse(input)[key];
    target = target.replace(mark, encodeURIComponent(String(value)));
    rest.delete(key);
  }
  if (method !== "GET") return { method, target, body: JSON.stringify(Object.fromEntries(rest)) };
  const query = [...rest].flatMap(([key, value]) =>
    [value].flat().map((item): [string, string] => [key, String(item)]),
  );
  return { method, target: `${target}?${new URLSearchParams(query)}` };
}

async function refusalIn(response: Answer): Promise<MusterError> {
  const answer = (await response.json().catch(() => ({}))) as { error?: { code: ErrorCode; message: string } };
  if (!answer.error?.code) {
    return new MusterError("unavailable", `${response.url} answered ${response.status}, and not as Muster does.`);
  }
  const { code, message, ...details } = answer.error;
  return new MusterError(code, message, details);
}
