import { setTimeout as sleep } from "node:timers/promises";
import type { Client } from "@muster/schema/client";
import { retryingClient } from "./clients.ts";
import type { Ledger } from "./traffic.ts";

export const AGENTS = ["agent-a", "agent-b", "agent-c", "agent-d"];
const IDLE_PAUSE = 300;

/** Enrols the agents, and gives a function that has them claim and close tasks until the signal aborts. */
export async function enrolAgents(urls: string[], admin: Client) {
  const tokens = await Promise.all(AGENTS.map((name) => admin("token_create", { name, scope: "write" })));
  return (ledger: Ledger, signal: AbortSignal) =>
    Promise.all(AGENTS.map((agent, index) => work(agent, retryingClient(urls, tokens[index].token), ledger, signal)));
}

async function work(agent: string, api: Client, ledger: Ledger, signal: AbortSignal) {
  while (!signal.aborted) {
    const task = await api("task_claim_next", {});
    if (!task) {
      await sleep(IDLE_PAUSE);
      continue;
    }
    ledger.claims.push({ task: task.id, agent });
    await api("task_done", { id: task.id, claim_token: task.claim_token ?? undefined });
  }
}
