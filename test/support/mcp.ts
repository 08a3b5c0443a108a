import { Client, StreamableHTTPClientTransport, type Transport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { onTestFinished } from "vitest";
import { baseEnv, cliEntry } from "./processes.ts";

export const CURRENT = "2026-07-28";
export const PREVIOUS = "2025-11-25";

export function overHttp(url: string, token: string) {
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  return new StreamableHTTPClientTransport(new URL(`${url}/mcp`), { requestInit });
}

export function overStdio(env: Record<string, string>) {
  return new StdioClientTransport({ command: process.execPath, args: [cliEntry, "mcp"], env: { ...baseEnv, ...env } });
}

/** The official client. `call` returns a tool's answer, parsed, and throws a refusal. */
export async function connect(transport: Transport, revision = CURRENT) {
  const mode = revision === CURRENT ? { pin: revision } : "legacy";
  const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode } });
  await client.connect(transport);
  onTestFinished(() => client.close());
  const result = (name: string, given = {}) => client.callTool({ name, arguments: given });
  const call = async (name: string, given = {}) => {
    const { content, isError } = await result(name, given);
    if (isError) throw new Error(content[0].text);
    return JSON.parse(content[0].text);
  };
  return { client, result, call };
}
