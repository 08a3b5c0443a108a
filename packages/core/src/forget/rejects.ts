import type { RejectRow } from "@muster/schema/tables/runs";
import { attempt } from "es-toolkit";
import { visible } from "../legacy-sql.ts";
import type { Call } from "../runtime/call.ts";

/** A signal, or with no `id` all from a source. */
export interface Which {
  source?: string;
  id?: string;
}

type Rejected = Pick<RejectRow, "file" | "raw"> & { source?: string | null };

const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d+|[{}[\]:,]/g;
const REJECTS_AT_ONCE = 50;

/** The plain fields of a JSON record itself, and not of what it holds. It may be set aside because its JSON is broken. */
function ownFields(raw: Uint8Array): Map<string, string> {
  const fields = new Map<string, string>();
  const text = new TextDecoder().decode(raw).trimStart();
  if (!text.startsWith("{")) return fields;
  const plain = (token: string): string => String(attempt(() => JSON.parse(token))[1] ?? token);
  let [depth, name, previous] = [0, "", ""];
  for (const [token] of text.matchAll(TOKEN)) {
    if (token === "{" || token === "[") depth++;
    else if (token === "}" || token === "]") depth--;
    else if (depth === 1 && previous === ":" && token !== ",") fields.set(plain(name), plain(token));
    [name, previous] = [previous, token];
  }
  return fields;
}

/** A record belongs to the source that it names. If it names none, to its neighbours' and to whatever delivered it. */
export function isRejectOf({ source, id }: Which, reject: Rejected): boolean {
  const fields = ownFields(reject.raw);
  const sources = fields.has("source") ? [fields.get("source")] : [reject.source, reject.file];
  return (!source || sources.includes(source)) && (!id || id === fields.get("id") || id === fields.get("key"));
}

/** Returns how many it erased. */
export async function eraseRejects(call: Call, which: Which): Promise<number> {
  const { sql } = call;
  const rejects = sql<(Rejected & { id: number })[]>`
    select id, file, source, raw from rejects
    where ${visible(call, "rejects")} and (${call.caller.scope === "admin"} or added_by = ${call.actor})`;
  const ids: number[] = [];
  for await (const some of rejects.cursor(REJECTS_AT_ONCE)) {
    ids.push(...some.filter((reject) => isRejectOf(which, reject)).map(({ id }) => id));
  }
  return (await sql`delete from rejects where id = any(${ids})`).count;
}
