import type { Signal } from "@muster/schema";

/** What the sender of a mail wrote, without quoted history and signature. `packages/sources` provides it. */
export type MailText = (body: string, subject: string) => string;

const QUOTED_LINE = /^[ \t]{0,8}>.*$/gm;
const CODE_BLOCK = /```[\s\S]*?(?:```|$)/g;

/** What the author wrote for this signal: no quoted history, signature or pasted code. */
export function ownWords(signal: Signal, mailText: MailText): string {
  const text = (signal.body.trim() ? signal.body : signal.title).replaceAll("\r\n", "\n");
  const own = signal.kind === "email" ? mailText(text, signal.title) : text;
  return own.replace(CODE_BLOCK, "\n").replace(QUOTED_LINE, "").trim();
}
