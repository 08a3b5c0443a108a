import type { Candidate } from "@muster/schema";
import { indexKeys, namingKey } from "./board.ts";
import { append, type Seat } from "./ledger.ts";
import { answersTo } from "./names.ts";
import { isMeantBy } from "./naming.ts";
import { byFusionOrder } from "./order.ts";
import { threadOf } from "./threads.ts";

function isFor(remark: Candidate, { candidate, task }: Seat): boolean {
  if (candidate.owner !== null && (candidate.owner !== remark.owner || task.owner !== remark.owner)) return false;
  const thread = threadOf(remark);
  if (thread && remark.source === candidate.source && answersTo(candidate.marks.names, thread)) return true;
  return (remark.marks.references ?? []).some((it) => it.relation === "about" && isMeantBy(remark, it, candidate));
}

/** Remarks that came before the thing that they answer or name, and wait for it. */
export class LooseRemarks {
  readonly #bySignal = new Map<number, Candidate>();
  readonly #signalsByKey = new Map<string, number[]>();

  constructor(remarks: Candidate[]) {
    for (const remark of remarks) this.keep(remark);
  }

  keep(remark: Candidate): void {
    this.#bySignal.set(remark.signal, remark);
    for (const key of indexKeys(remark)) append(this.#signalsByKey, key, remark.signal);
  }

  forget(signal: number): void {
    this.#bySignal.delete(signal);
  }

  /** Hands over those that have waited for this candidate. */
  takeFor(seat: Seat): Candidate[] {
    const { role, marks } = seat.candidate;
    if (role === "remark" || role === "review") return [];
    const signals = new Set(marks.names.flatMap((name) => this.#signalsByKey.get(namingKey(name)) ?? []));
    const remarks = [...signals].flatMap((signal) => this.#bySignal.get(signal) ?? []).filter((it) => isFor(it, seat));
    for (const { signal } of remarks) this.forget(signal);
    return remarks.sort(byFusionOrder).map(({ dropped: _, ...remark }) => remark);
  }
}
