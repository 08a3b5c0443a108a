import { uniq } from "es-toolkit";
import type { Call } from "../runtime/call.ts";
import { ERASED_ANSWER } from "../runtime/idempotency.ts";

const ERASED_ERROR = "Its cause was erased with a signal. A retry shows whether it still fails.";
/** The answer to a retry or a cancel, if the run had warnings or rejects. */
const RUN_THAT_NAMES_FILES = String.raw`^\{"id":"R-.*"(warnings|rejects)":\[[^]]`;

/** Erases the names of files, and the quotes from them, that runs have kept about a source's input. */
export async function eraseFromRuns(
  { sql, actor }: Call,
  source: string | undefined,
  signals: { added_by: string | null }[],
): Promise<void> {
  const members = uniq([actor, ...signals.flatMap(({ added_by }) => added_by ?? [])]);
  // A file that gave no signal has no source by which its warnings could be named.
  await sql`
    delete from tallies where (owner is null or owner = any(${members})) and ${source ?? null} = any(sources)
      or (owner = ${actor} and sources = '{}')`;
  await sql`update tallies set warnings = '[]' where agent = 'ingest' and sources is null and warnings::text <> '[]'`;
  // Nothing says which signal an error was about.
  await sql`update runs set error = ${ERASED_ERROR} where status = 'failed' and mode <> 'research' and failed_agent is not null`;
  await sql`update idempotency_keys set answer = ${ERASED_ANSWER} where answer ~ ${RUN_THAT_NAMES_FILES}`;
}
