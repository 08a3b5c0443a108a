import { type Triaged, triage } from "@muster/agents/triage";
import { readSettings } from "@muster/core/settings";
import { defaultSettings, type Reading, type Reject, readInstant, toInstant } from "@muster/schema";
import { readDelivery, splitPaths } from "@muster/sources";
import { showProgress } from "./print/output.ts";

export interface PreviewOptions {
  now?: string;
  since?: string;
  member?: string;
}

export interface Preview extends Triaged {
  rejects: Omit<Reject, "raw">[];
  warnings: string[];
}

/** Triages files in memory, with no server. */
export async function preview(paths: string[], options: PreviewOptions): Promise<Preview> {
  const { zone, clockOffset, owner } = readSettings();
  const now = options.now ? readInstant(options.now, zone, "--now") : toInstant(Date.now() + clockOffset);
  const since = options.since && readInstant(options.since, zone, "--since");
  const readings: Reading[] = [];
  try {
    for await (const part of splitPaths(paths)) {
      const reading = await readDelivery(part, { zone });
      readings.push({ ...reading, signals: reading.signals.map(({ signal }) => ({ signal })) });
      showProgress(part.name, Math.min(1, part.progress.done / (part.progress.total || 1)));
    }
  } finally {
    showProgress();
  }
  const input = {
    signals: readings.flatMap(({ signals }) => signals),
    members: readings.flatMap(({ members }) => members),
  };
  return {
    ...triage(input, { now, since, owner, member: options.member, settings: defaultSettings(zone) }),
    rejects: readings.flatMap(({ rejects }) => rejects.map(({ raw: _, ...reject }) => reject)),
    warnings: readings.flatMap(({ warnings }) => warnings),
  };
}
