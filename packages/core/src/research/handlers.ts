import { runEvals } from "@muster/agents/evals/evals";
import { builtInInterpreter } from "@muster/judge/built-in";
import { hasEnded, MusterError } from "@muster/schema";
import type { researchOperations } from "@muster/schema/operations/research";
import { askFor } from "../model/client.ts";
import { pageFrom, readNumberCursor } from "../paging.ts";
import type { Handlers } from "../runtime/call.ts";
import { presentReport, showReport, startResearch } from "./reports.ts";

const QUESTIONS_AT_ONCE = 50;

export const researchHandlers: Handlers<Omit<typeof researchOperations, "chat">> = {
  async research_start(call, brief) {
    const waiting = await call.store.reports.countOwnUnfinished();
    if (waiting >= QUESTIONS_AT_ONCE)
      throw new MusterError("rate_limited", `${waiting} of your questions are being researched. Wait for one.`);
    return showReport(call, await startResearch(call, { ...brief, background: "" }, { owner: call.actor }));
  },

  async research_list(call, { limit, cursor, task }) {
    const before = readNumberCursor(cursor, Number.MAX_SAFE_INTEGER);
    const reports = (await call.store.reports.listBefore(before, task, limit + 1)).map(presentReport);
    return pageFrom(reports, limit, ({ id }) => id.replace(/^\D+/, ""));
  },

  async research_show(call, { id, wait }) {
    const isOver = async (): Promise<boolean> => hasEnded((await showReport(call, id)).status);
    if (wait) await call.runtime.runEnded.until(isOver, wait * 1000, call.draining);
    return showReport(call, id);
  },

  async eval_run(call, { groups }) {
    const ask = askFor(call, { fresh: true, signal: call.signal });
    const scores = await runEvals({ groups, ask, interpreter: builtInInterpreter, tell: call.tell });
    return { model: call.runtime.settings.model?.names.reasoning ?? null, ...scores };
  },
};
