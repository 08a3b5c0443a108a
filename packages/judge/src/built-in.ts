import type { Judge, Match, Verdict } from "@muster/schema/judge";
import type { Interpreter } from "@muster/schema/question";
import { shipped } from "@muster/schema/shipped";
import { chunk, noop, once } from "es-toolkit";
import { Tinypool } from "tinypool";
import { windowsOf } from "./windows.ts";

/** Requests are small and sent one by one, so that a message never waits for all of someone else's import. */
const COMPARISONS_IN_A_REQUEST = 200;

const thread = once(() => {
  const pool = new Tinypool({ filename: shipped.judge, minThreads: 1, maxThreads: 1 });
  // A thread that fails while idle is replaced. If the cause lasts, the next request reports it.
  return pool.on("error", noop);
});

/** The encoder that ships with Muster. Its thread starts when it is first asked, and keeps no process alive. */
export const builtInJudge: Judge = {
  version: "built-in 2",

  async read(conversation) {
    const verdicts: Verdict[] = [];
    for (const window of windowsOf(conversation)) verdicts.push(...(await thread().run(window, { name: "read" })));
    return verdicts;
  },

  async match(all, known) {
    const matches: Match[][] = [];
    for (const comparisons of chunk(all, COMPARISONS_IN_A_REQUEST))
      matches.push(...(await thread().run({ comparisons, known }, { name: "match" })));
    return matches;
  },
};

export const builtInInterpreter: Interpreter = {
  interpret: (question) => thread().run(question, { name: "interpret" }),

  async likeness(text, all) {
    const found: number[] = [];
    for (const texts of chunk(all, COMPARISONS_IN_A_REQUEST))
      found.push(...(await thread().run({ text, texts }, { name: "likeness" })));
    return found;
  },
};
