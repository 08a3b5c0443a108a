import { createHmac, randomUUID } from "node:crypto";
import { MusterError } from "@muster/schema";
import { type Client, createClient, send } from "@muster/schema/client";
import { Hopeless, patiently } from "./patience.ts";

/** Sends a request to the APIs in turn, until one answers. Any refusal but "unavailable" is a fault of Muster's. */
function retrying(urls: string[]) {
  let turn = 0;
  return <Answer>(request: (url: string) => Promise<Answer>) =>
    patiently(() =>
      request(urls[turn++ % urls.length]).catch((error) => {
        const isRefusal = error instanceof MusterError && !["unavailable", "rate_limited"].includes(error.code);
        throw isRefusal ? new Hopeless(`A request was refused as ${error.code}: ${error.message}`) : error;
      }),
    );
}

/** All tries of one call have the same idempotency key. */
export function retryingClient(urls: string[], token: string): Client {
  const retry = retrying(urls);
  return (name, input) => {
    const idempotencyKey = randomUUID();
    return retry((url) => createClient({ url, token })(name, input, { idempotencyKey }));
  };
}

/** Adds GitHub as a source, and gives a function that delivers as GitHub does: signed, and with no key. */
export async function addGithub(urls: string[], api: Client) {
  const secret = randomUUID();
  await api("source_add", { type: "github", secret });
  const retry = retrying(urls);
  return (payload: object) => {
    const body = JSON.stringify(payload);
    const headers = { "x-hub-signature-256": `sha256=${createHmac("sha256", secret).update(body).digest("hex")}` };
    return retry(async (url) => (await send({ url }, "/hooks/github", { method: "POST", body, headers })).json());
  };
}
