import { StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import {
  isJSONRPCRequest,
  type JSONRPCMessage,
  ProtocolErrorCode,
  serializeMessage,
} from "@modelcontextprotocol/server";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { messageOf } from "@muster/schema/errors";
import { connection } from "./api.ts";

/** Looks the server up for each message, so that a session outlives a restart of Muster. */
async function post(_url: string | URL, init?: RequestInit): Promise<Response> {
  const { url, token, headers } = connection();
  const response = await fetch(`${url.replace(/\/$/, "")}/mcp`, {
    ...init,
    headers: { ...Object.fromEntries(new Headers(init?.headers)), ...headers, authorization: `Bearer ${token}` },
  }).catch(() => {
    throw new Error(`Nothing answers at ${url}. Ask a person to start Muster with "muster up".`);
  });
  if (response.ok) return response;
  const refusal = (await response.json().catch(() => ({}))) as { id?: unknown; error?: { message?: string } };
  // Stdio has no status codes, so the protocol's own errors pass as they are.
  if (refusal.id !== undefined && refusal.id !== null) return Response.json(refusal);
  throw new Error(refusal.error?.message ?? `${url} answered ${response.status}, and not as Muster does.`);
}

/** Not through the transport, which would drop the answers that are still due when standard input ends. */
function reply(message: JSONRPCMessage): void {
  process.stdout.write(serializeMessage(message));
}

function refuse(message: JSONRPCMessage, text: string): void {
  if (!isJSONRPCRequest(message)) return;
  const outcome =
    message.method === "tools/call"
      ? { result: { resultType: "complete", content: [{ type: "text", text }], isError: true } }
      : { error: { code: ProtocolErrorCode.InternalError, message: text } };
  reply({ jsonrpc: "2.0", id: message.id, ...outcome });
}

/** Carries MCP between standard input and output and the API's `/mcp`, which has the one handler. */
export async function relayMcp(): Promise<void> {
  const api = new StreamableHTTPClientTransport(new URL("http://localhost/mcp"), { fetch: post });
  const client = new StdioServerTransport();
  api.onmessage = reply;
  client.onmessage = (message) => api.send(message).catch((error: unknown) => refuse(message, messageOf(error)));
  client.onerror = (error) => console.error(`muster mcp: ${error.message}`);
  await api.start();
  await client.start();
}
