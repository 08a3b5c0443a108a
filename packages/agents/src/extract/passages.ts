import { type Conversation, type Medium, MINUTE, type Passage, type Signal } from "@muster/schema";
import { excerpt, plain, sentencesOf, type Utterance, unwrap, utterancesOf } from "../language/sentences.ts";
import { type MailText, noiseIn, ownWords } from "./noise.ts";
import { boxOf, isListed, type Line, outlineOf } from "./outline.ts";

const PAUSE = 10 * MINUTE;
/** A note that is longer, or has headings, is read as minutes are, and any other as a message. */
const SHORT_NOTE = 1000;
const HAS_HEADING = /^#{1,6} /m;
const HAS_WORDS = /[\p{L}\p{N}]/u;
/** "Re:", "Fwd:" and a mailing list's tag. */
const SUBJECT_PREFIXES = /^(?:(?:re|fwd?|aw|wg|sv|tr):\s*|\[[^\]]{1,40}\]\s*)+/i;

type Said = Omit<Passage, "message" | "speaker">;

/** The messages of one conversation, oldest first, as a judge reads them. */
export function conversationOf(signals: [Signal, ...Signal[]], mailText: MailText): Conversation {
  const [first] = signals;
  const passages = [subjectOf(first)];
  let medium = mediumOf(first);
  signals.forEach((signal, message) => {
    const text = ownWords(signal, mailText);
    const utterances = signal.kind === "meeting" && !HAS_HEADING.test(text) ? utterancesOf(text) : undefined;
    if (utterances) medium = "transcript";
    const isPaused = Date.parse(signal.at) - Date.parse(signals[message - 1]?.at ?? signal.at) > PAUSE;
    const facts = {
      message,
      speaker: signal.author ?? "",
      ...((signal.closes || noiseIn(signal)) && { automated: true }),
    };
    (utterances ? spoken(utterances) : written(text, passages.length)).forEach((said, index) => {
      passages.push({ ...facts, ...said, ...(medium === "chat" && isPaused && index === 0 && { after_pause: true }) });
    });
  });
  return { medium, threaded: signals.some(({ id, thread = id }) => thread !== id), passages };
}

function mediumOf({ kind, body }: Signal): Medium {
  if (kind === "email") return "mail";
  return kind === "meeting" || (kind === "note" && (body.length > SHORT_NOTE || HAS_HEADING.test(body)))
    ? "notes"
    : "chat";
}

function subjectOf({ title, body, author = "" }: Signal): Passage {
  // With no body, the title is read as the text.
  const quote = body.trim() ? excerpt(title.trim(), 300) : "";
  return {
    message: 0,
    speaker: author,
    quote,
    text: plain(quote).replace(SUBJECT_PREFIXES, ""),
    form: "subject",
    parent: 0,
  };
}

function spoken(utterances: Utterance[]): (Said & Utterance)[] {
  return utterances
    .filter(({ text }) => HAS_WORDS.test(text))
    .map((utterance) => ({ ...utterance, form: "line", parent: 0 }));
}

/** `start` is the place in the conversation of the text's first passage. */
function written(text: string, start: number): Said[] {
  const lines = outlineOf(unwrap(text));
  const places = new Map<Line | undefined, number>();
  return sentencesOf(text)
    .filter((sentence) => HAS_WORDS.test(sentence.text))
    .map(({ quote, text, block }, index) => {
      const line = lines[block] as Line;
      const opensLine = !places.has(line);
      if (opensLine) places.set(line, start + index);
      return {
        quote,
        text: text.replace(/^#{1,6} /, ""),
        form: opensLine ? formOf(line) : "sentence",
        parent: places.get(line.parents.at(-1)) ?? 0,
        listed: (opensLine && isListed(line)) || undefined,
        box: boxOf(line),
        linked: quote.includes("://") || undefined,
      };
    });
}

function formOf({ isHeading, isItem }: Line): Passage["form"] {
  if (isHeading) return "heading";
  return isItem ? "item" : "line";
}

/** What a piece of work is about, as it is compared with other work. */
export function gistOf({ medium, passages }: Conversation, evidence: number[], withHeading = true): string {
  const parent = passages[evidence[0] ?? 0]?.parent ?? 0;
  const topic = withHeading && (parent > 0 || medium === "mail") ? [parent] : [];
  const texts = [...new Set([...topic, ...evidence])].map((index) => passages[index]?.text ?? "");
  return excerpt(texts.filter(Boolean).join(" "), 400);
}
