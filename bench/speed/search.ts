import { line, type Measure, medians } from "./measure.ts";
import { LARGE } from "./rig.ts";

/** Searches are for words of titles, as by someone who half remembers one. All of the store is news to the digest. */
export const searchTimes: Measure = async function* (rig) {
  await using muster = await rig.serve(LARGE);
  const { api } = muster;
  const wordsOf = (turn: number, count: number): string =>
    (rig.texts[turn * 7]?.title.match(/\p{L}{4,}/gu) ?? []).slice(-count).join(" ");
  const works = {
    "Search for one word": (turn: number) => api("task_search", { q: wordsOf(turn, 1), limit: 20 }),
    "Search for three": (turn: number) => api("task_search", { q: wordsOf(turn, 3), limit: 20 }),
    "Search that finds nothing": (turn: number) => api("task_search", { q: `qzx${turn}`, limit: 20 }),
    Digest: () => api("task_digest", {}),
  };
  const show = (turn: number): Promise<unknown> => api("task_show", { id: String(turn * 701 + 1) });
  const [shown, ...times] = await medians(100, [show, ...Object.values(works)]);
  for (const [place, name] of Object.keys(works).entries()) {
    const time = times[place] ?? 0;
    yield line`${name} at ${LARGE} tasks, median: ${time} ms, ${time / shown}× the ${shown} ms of show`;
  }
};
