import { type Drafted, faultsOf, groundsOf } from "../critique/checks.ts";
import type { Step, Tools } from "../inquiry.ts";
import { KEY_UNCERTAINTY } from "../summarize/extractive.ts";
import { explainRuling, passGate } from "./gate.ts";

export async function safety(drafted: Drafted, { ask }: Tools): Promise<Step<"checked">> {
  const { brief, draft } = drafted;
  const keepsFacts = (text: string): boolean =>
    text.includes(KEY_UNCERTAINTY) &&
    !faultsOf({ ...drafted, draft: { ...draft, text } }).some(({ isGrave }) => isGrave);
  const request = [brief.question, brief.background].join("\n").trim();
  const { text, ruling, history } = await passGate({ request, draft, grounds: groundsOf(drafted), keepsFacts }, ask);
  return {
    adds: { checked: { text, ruling } },
    by: draft.by,
    reasons: [ruling.action === "PASS" ? "No principle is offended." : explainRuling(ruling)],
    warnings: ruling.action === "WARN_USER" ? [explainRuling(ruling)] : [],
    history,
  };
}
