import { extractItem, extractTalk } from "@muster/agents/extract/extract";
import { builtInJudge } from "@muster/judge/built-in";
import type { Candidate, Signal } from "@muster/schema";
import { mailText } from "@muster/sources/mail/new-text";

/** What would make a task of a signal that came by itself. */
export async function workIn(signal: Signal): Promise<Candidate[]> {
  const message = { signal, number: 0, owner: null, started: signal.at, received_at: signal.at };
  const found =
    signal.kind === "issue"
      ? extractItem(message, "UTC")
      : (await extractTalk([message], { zone: "UTC", mailText }, builtInJudge)).flat();
  return found.filter(({ role, dropped, settles }) => role !== "remark" && !dropped && !settles);
}
