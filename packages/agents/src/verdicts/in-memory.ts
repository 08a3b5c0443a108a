import { uniq } from "es-toolkit";
import type { Message } from "../extract/parts.ts";
import { fuseReview } from "../fuse/reviewed.ts";
import type { Fusion } from "../fuse/working-board.ts";
import { MemoryStore } from "../memory-store.ts";
import { type ReviewedStore, type ReviewOptions, reviewableIn, reviewTalk, warningOf } from "./review.ts";

/** Has a model review what one fusion has made of these conversations and items. */
export async function reviewInMemory(
  fusion: Fusion,
  { talks, items }: { talks: Message[][]; items: Message[] },
  options: ReviewOptions,
): Promise<{ store: MemoryStore; warnings: string[] }> {
  const fusions = [fusion];
  let store = new MemoryStore(fusions);
  const bodies = new Map([...items, ...talks.flat()].map(({ number, signal }) => [number, signal.body]));
  const reviewed: ReviewedStore = {
    tasks: async () => store.board().tasks,
    bodiesOf: async (signals) => new Map(signals.map((signal) => [signal, bodies.get(signal) ?? ""])),
    candidatesOf: async (signals) => store.candidates().filter(({ signal }) => signals.includes(signal)),
    async apply(_input, _answer, review) {
      if (!review) return;
      fusions.push(fuseReview(review, store.board(), options));
      store = new MemoryStore(fusions);
    },
  };
  const found = Map.groupBy(store.candidates(), ({ signal }) => signal);
  const read = talks.map((talk) => talk.map((message) => ({ ...message, earlier: found.get(message.number) })));
  const reviewable = read.map((talk) => reviewableIn(talk, options)).filter(({ length }) => length > 0);
  const failures = await reviewTalk(
    reviewable,
    items.map(({ number }) => number),
    reviewed,
    options,
  );
  return { store, warnings: uniq(failures.map(warningOf)) };
}
