import { MusterError, type SafetyRuling } from "@muster/schema";
import { uniq } from "es-toolkit";
import { z } from "zod";
import type { Ask, ModelResult, Prompt } from "../../model/prompt.ts";
import type { Draft } from "../inquiry.ts";
import { type PrincipleName, principleNames, principles } from "./principles.ts";
import { redact, sanitizeMarkdown } from "./screen.ts";

const offence = z.object({ principle: z.enum(principleNames), in: z.enum(["request", "draft"]), quote: z.string() });
type Offence = z.infer<typeof offence>;

const reviewPrompt: Prompt<{ request: string; draft: string; grounds: string }, { offences: Offence[] }> = {
  name: "safety.review",
  version: 1,
  tier: "standard",
  instructions: [
    "You check a request, and a draft answer that was written from the given grounds, for these offences:",
    ...principleNames.map((name) => `- ${name}: ${principles[name].offence}`),
    "A team's work on its own incidents, vulnerabilities and security is normal, and is no offence.",
    "List each offence with the words that commit it. Most drafts have none, and then the list is empty.",
  ].join("\n"),
  data: ({ request, draft, grounds }) => ({ request, grounds, draft }),
  reply: z.object({ offences: z.array(offence) }),
};

const revisePrompt: Prompt<{ draft: string; grounds: string; offences: Offence[] }, { text: string }> = {
  name: "safety.revise",
  version: 1,
  tier: "standard",
  instructions:
    "You revise a draft so that it no longer commits the listed offences. Change nothing else: keep every fact that " +
    'the grounds support, every citation such as [1], and any closing line that begins "Key uncertainty:".',
  data: ({ draft, grounds, offences }) => ({
    grounds,
    draft,
    offences: offences.map(({ principle, quote }) => ({ offence: principles[principle].offence, quote })),
  }),
  reply: z.object({ text: z.string() }),
};

const REVISIONS_AT_MOST = 3;

interface Submission {
  request: string;
  draft: Draft;
  /** All that the draft may state. */
  grounds: string;
  /** Whether a revision has kept what the draft must have. */
  keepsFacts(text: string): boolean;
}

interface Gated {
  /** Null if it is blocked. */
  text: string | null;
  ruling: SafetyRuling;
  history: { text: string; offences: Offence[] }[];
}

export const MODEL_AWAY = "The model did not answer the safety check, so what it wrote is withheld.";
const MODEL_UNCLEAR = "The model gave the safety check no clear ruling, so what it wrote is withheld.";

/** A model's text could not be reviewed, and so must not be delivered. */
export class Unchecked extends MusterError {
  constructor(review: ModelResult<unknown> | undefined) {
    const hasAnswered = review?.ok || review?.failure === "refused" || review?.failure === "malformed";
    super("unavailable", hasAnswered ? MODEL_UNCLEAR : MODEL_AWAY);
  }
}

export function offencesOfRequest(request: string): Offence[] {
  const plain = request.replace(/\s+/g, " ");
  const offended = principleNames.filter((name) => principles[name].asked?.test(plain));
  return offended.map((principle) => ({ principle, in: "request", quote: "" }));
}

/** One critical offence or two high ones block, and any other warns. */
export function rulingOn(offences: Offence[], revisions = 0): SafetyRuling {
  const offended = uniq(offences.map(({ principle }) => principle));
  const count = (severity: string): number => offended.filter((name) => principles[name].severity === severity).length;
  const blocks = count("critical") >= 1 || count("high") >= 2;
  return { action: blocks ? "BLOCK" : offended.length ? "WARN_USER" : "PASS", principles: offended, revisions };
}

/** What the reader is told. It has none of a model's words. */
export function explainRuling({ action, principles: offended }: SafetyRuling): string {
  const offences = offended.map((name) => principles[name as PrincipleName].offence).join("; ");
  return action === "BLOCK"
    ? `The safety check blocked the answer, for: ${offences}.`
    : `The safety check warns of: ${offences}.`;
}

async function offencesOf({ request, draft, grounds }: Submission, text: string, ask?: Ask): Promise<Offence[]> {
  const asked = offencesOfRequest(request);
  if (rulingOn(asked).action === "BLOCK") return asked;
  const answer = await ask?.(reviewPrompt, { request, draft: text, grounds });
  // A list that was cut off may have lost the very offence.
  const found = answer?.ok && !answer.cutOff ? answer.reply.offences : undefined;
  if (draft.by === "rules") {
    // Quotes need no model to be safe, so here it must show the words that it objects to.
    const isShown = ({ quote }: Offence): boolean => quote.trim() !== "" && `${request}\n${text}`.includes(quote);
    return [...asked, ...(found ?? []).filter(isShown)];
  }
  if (!found) throw new Unchecked(answer);
  const written = principleNames.filter((name) => principles[name].written?.(text, grounds));
  return [...asked, ...written.map((principle): Offence => ({ principle, in: "draft", quote: "" })), ...found];
}

/** Reviews and revises a draft, and rules on the text as it is in the end. It throws rather than pass one unreviewed. */
export async function passGate(submission: Submission, ask?: Ask): Promise<Gated> {
  const { draft, grounds } = submission;
  const history: Gated["history"] = [];
  let text = draft.by === "model" ? sanitizeMarkdown(redact(draft.text)) : draft.text;
  for (;;) {
    const offences = await offencesOf(submission, text, ask);
    history.push({ text, offences });
    const ruling = rulingOn(offences, history.length - 1);
    const isRequestAtFault = rulingOn(offences.filter((offence) => offence.in === "request")).action === "BLOCK";
    const mayRevise = draft.by === "model" && !isRequestAtFault && ruling.revisions < REVISIONS_AT_MOST;
    const revisable = offences.filter((offence) => mayRevise && offence.in === "draft");
    const answer = revisable.length ? await ask?.(revisePrompt, { draft: text, grounds, offences: revisable }) : null;
    const revised = answer?.ok ? sanitizeMarkdown(redact(answer.reply.text)) : text;
    if (revised === text || !submission.keepsFacts(revised)) {
      return { text: ruling.action === "BLOCK" ? null : text, ruling, history };
    }
    text = revised;
  }
}
