import { MusterError } from "@muster/schema";
import type { WebhookRow } from "@muster/schema/tables/webhooks";
import type { Runtime } from "../runtime/context.ts";
import { seal, unseal } from "../secrets.ts";

/** The address is a secret too: it may hold a password, and Slack's is all that a stranger needs to post. */
export interface Target {
  url: string;
  secret: string | null;
}

export const NO_TARGET = "Its address and secret were not in the backup";

export function sealTarget(runtime: Runtime, target: Target): string {
  return seal(runtime, JSON.stringify(target));
}

export function openTarget(runtime: Runtime, { target }: WebhookRow): Target {
  if (!target) throw new MusterError("conflict", NO_TARGET);
  return JSON.parse(unseal(runtime, target));
}
