import { readSettings } from "@muster/core/settings";
import { type Triage, type TriageOptions, triage } from "@muster/library/triage";
import { readInstant, toInstant } from "@muster/schema";
import { showProgress } from "./print/output.ts";

/** The library's triage, with this machine's settings. */
export function preview(paths: string[], options: Pick<TriageOptions, "now" | "since" | "member">): Promise<Triage> {
  const { zone, clockOffset, owner } = readSettings();
  const now = options.now ? readInstant(options.now, zone, "--now") : toInstant(Date.now() + clockOffset);
  const since = options.since && readInstant(options.since, zone, "--since");
  const { member } = options;
  return triage({ paths }, { now, since, zone, owner, member, onProgress: showProgress }).finally(showProgress);
}
