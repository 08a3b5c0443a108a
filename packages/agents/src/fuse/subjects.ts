import type { Candidate } from "@muster/schema";
import { matchesOnText } from "./board.ts";
import { append, type Ledger, type Seat } from "./ledger.ts";
import { fitOf, STRONG_MATCH } from "./resemblance.ts";
import { soughtTerms, type Terms, termsOf } from "./terms.ts";

interface Holder {
  seat: Seat;
  terms: Terms;
  /** So that one that shares several terms with a candidate is compared with it once. */
  lastSearch: number;
}

/** Only a term's latest holders are compared, so that a common word costs no more in a large store. */
const LATEST_HOLDERS = 100;

/** A ledger's seats by the terms of their subjects. */
export class Subjects {
  readonly #ledger: Ledger;
  /** By tracker ("" for talk) and term, so that an item is never compared with its own tracker's. */
  readonly #holders = new Map<string, Map<string, Holder[]>>();
  #indexed = 0;
  #searches = 0;

  constructor(ledger: Ledger) {
    this.#ledger = ledger;
  }

  /** The seats, taken or given up, whose text fits the candidate's well. */
  fitting(candidate: Candidate): { seat: Seat; fit: number }[] {
    const [ours, search] = [termsOf(candidate), ++this.#searches];
    const found = [];
    for (const holders of this.#listsFor(candidate)) {
      for (const holder of holders.slice(-LATEST_HOLDERS)) {
        if (holder.lastSearch === search) continue;
        holder.lastSearch = search;
        const fit = fitOf(ours, holder.terms);
        if (fit >= STRONG_MATCH) found.push({ seat: holder.seat, fit });
      }
    }
    return found;
  }

  #listsFor(candidate: Candidate): Holder[][] {
    const { seats } = this.#ledger;
    for (const seat of seats.slice(this.#indexed)) this.#index(seat);
    this.#indexed = seats.length;
    const others = [...this.#holders].filter(([tracker]) => candidate.role !== "item" || tracker !== candidate.source);
    const terms = soughtTerms(candidate);
    return others.flatMap(([, holders]) => terms.map((term) => holders.get(term) ?? []));
  }

  #index(seat: Seat): void {
    const { candidate } = seat;
    if (!matchesOnText(candidate) || candidate.role === "remark") return;
    const tracker = candidate.role === "item" ? candidate.source : "";
    const holders = this.#holders.get(tracker) ?? new Map<string, Holder[]>();
    this.#holders.set(tracker, holders);
    const holder = { seat, terms: termsOf(candidate), lastSearch: 0 };
    for (const term of holder.terms.subject) append(holders, term, holder);
  }
}
