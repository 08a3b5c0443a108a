import type { IncomingMessage } from "node:http";
import type { Answer, Transport } from "@muster/schema/client";

/** As long as `fetch` waits. */
const SILENCE_MS = 300_000;

/** Loading `fetch` takes longer than all the rest of `muster next`. So does importing `node:http`, which loads it. */
export const overNodeHttp: Transport = async (url, { method, headers, body }) => {
  const { request } = process.getBuiltinModule(new URL(url).protocol === "https:" ? "node:https" : "node:http");
  const length = body && { "content-length": Buffer.byteLength(body) };
  return new Promise((resolve, reject) => {
    const sent = request(url, { method, headers: { ...headers, ...length }, timeout: SILENCE_MS });
    sent.on("response", (response) => resolve(answerIn(response, url)));
    sent.on("timeout", () => sent.destroy()).on("error", reject);
    sent.end(body);
  });
};

async function answerIn(response: IncomingMessage, url: string): Promise<Answer> {
  let text = "";
  for await (const chunk of response.setEncoding("utf8")) text += chunk;
  return { url, status: response.statusCode ?? 0, json: async () => JSON.parse(text) };
}
