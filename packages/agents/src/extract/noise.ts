import type { Signal } from "@muster/schema";
import { affirms } from "../language/pattern.ts";

/** What the sender of a mail wrote, without quoted history and signature. `packages/sources` provides it. */
export type MailText = (body: string, subject: string) => string;

const QUOTED_LINE = /^[ \t]{0,8}>.*$/gm;
const COMMENT = /<!--[\s\S]*?(?:-->|$)/g;
const CODE_BLOCK = /```[\s\S]*?(?:```|$)/g;

/** What the author wrote for this signal: no quoted history, signature or pasted code. */
export function ownWords(signal: Signal, mailText: MailText): string {
  const text = (signal.body.trim() ? signal.body : signal.title).replaceAll("\r\n", "\n");
  const own = signal.kind === "email" ? mailText(text, signal.title) : text;
  return own.replace(CODE_BLOCK, "\n").replace(COMMENT, "").replace(QUOTED_LINE, "").trim();
}

const AUTO_SUBJECT =
  /^\W*(?:auto(?:matic|mated)?[ -]?(?:reply|response)|out of (?:the )?office(?: auto| reply|:|$)|ooo:|undeliver|delivery status|mail delivery|returned mail)/i;
const AWAY =
  /\b(?:am|I['’]m|will be) (?:currently )?(?:out of (?:the )?office|away|on (?:\w+ )?(?:leave|vacation|holiday))\b[\s\S]{0,200}\b(?:limited access|(?:up)?on my return|when I return|for (?:anything )?(?:urgent|immediate))/i;
const BULK_SENDER = /^(?:news(?:letters?)?|marketing|digest|promotions?|offers)@/i;
// A discussion list's footer says "To unsubscribe from this group" or gives an address, and is no newsletter.
const BULK_FOOTER =
  /\bview (?:this \w+ |it )?in (?:your |a )?browser|\bmanage (?:your )?(?:email |subscription )?preferences|(?<!to |[-+/])\bunsubscribe(?![@-]| (?:link|button|page|flow|endpoint))\b(?: here| at| from (?:our|these)|\W*$|\W{0,3}http| ?[|:])|\bto unsubscribe,? (?:click|visit)/im;
const BOT_NAME = /(?:\[bot\]|[-_ ]bot|^(?:slack|dependa|renovate|deploy|build|ci|standup)?bot)$/i;

const FROM_PROGRAM = "A program sent it, not a person.";

/** Someone who hands over before a holiday also says that they are away, but asks for something. */
function isAwayNotice(body: string): boolean {
  return AWAY.test(body.slice(0, 500)) && !/\b(?:can|could|would) you\b/i.test(body.slice(0, 2000));
}

const ALARM =
  /^\W{0,8}(?:\[[\w ]{1,20}\] ?)?\W{0,3}(?:alert|alarm|firing|triggered|critical|incident|p[01]|sev ?[012])\b/i;
const MONITOR_SAYS_DOWN = /\bis (?:down|unreachable)(?<!^re: .*)(?=[.:!]|$| \(| since)/gi;
const ALL_CLEAR = /\b(?:resolved|recovered|cleared|post-?mortem)\b/i;

/** Why nobody should get work from this signal, if that is so. */
export function noiseIn({ kind, title, body, author = "", automated }: Signal): string | undefined {
  if (kind === "email") {
    if (AUTO_SUBJECT.test(title) || isAwayNotice(body)) return "It is an automatic reply.";
    if (BULK_SENDER.test(author) || BULK_FOOTER.test(body.slice(-600))) return "It is a newsletter.";
  }
  return automated || BOT_NAME.test(author) ? FROM_PROGRAM : undefined;
}

/** Whether a mail or message reads like a page from a monitor. That is work, even though a program sent it. */
export function isAlarm(signal: Signal): boolean {
  const headline = (signal.title || signal.body).slice(0, 200);
  if (ALL_CLEAR.test(headline)) return false;
  return ALARM.test(headline) || (affirms(headline, MONITOR_SAYS_DOWN) && noiseIn(signal) === FROM_PROGRAM);
}
