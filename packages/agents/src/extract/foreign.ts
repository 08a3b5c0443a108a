// The judge reads English. In other languages, only the usual polite request and the plainest outage are known.
import type { Conversation, Verdict } from "@muster/schema";
import { affirms } from "../language/pattern.ts";
import { FOREIGN_OUTAGE } from "../outage/phrases.ts";
import { HANDLE } from "./people.ts";

/** The usual polite request: the words that mark it, and where its work stands. */
const FORMS = [
  { marker: "请|請|麻烦", form: /(?:请|請|麻烦)(?:你|您)?(?!问|問|勿|不)(?<work>.{2,})/ },
  { marker: "して", form: /^(?:@\S+ )?(?<work>.{2,100}を.{1,20}?)して(?:ください|もらえますか|いただけますか)/ },
  { marker: "부탁|주세요", form: /^(?:@\S+ )?(?<work>.{2,100}?)(?<!잘) ?(?:부탁드립니다|부탁해요|해 ?주세요)/ },
  { marker: "kannst|könn", form: /\b(?:kannst du|könntest du|könnt ihr|könnt?en Sie)(?: bitte| mal)* (?<work>.+)/i },
  { marker: "-tu |-vous ", form: /\b(?:(?:peux|pourrais)-tu|(?:pouvez|pourriez)-vous) (?<work>.+)/i },
  { marker: "¿|você", form: /(?:¿(?:puedes|podrías)|\bvocê (?:pode|poderia))(?: por favor)? (?<work>.+)/i },
  { marker: "пожалуйста", form: /^(?:@\S+ )?пожалуйста,? (?<work>.+)/i },
];

/** One quick test spares an English sentence all of the forms. */
const ANY_MARKER = new RegExp(FORMS.map(({ marker }) => marker).join("|"), "i");

const MENTION = new RegExp(HANDLE, "u");
const SURE = 0.99;
const LIKELY = 0.6;

function verdictOn(text: string, passage: number): Verdict | undefined {
  const isOutage = affirms(text, FOREIGN_OUTAGE);
  const asked = ANY_MARKER.test(text) && FORMS.map(({ form }) => form.exec(text)?.groups?.work).find(Boolean);
  const work = isOutage ? text : asked;
  if (!work) return undefined;
  const name = MENTION.exec(text)?.[0];
  return {
    phrase: { passage, text: work },
    evidence: [passage],
    state: "open",
    ...(isOutage ? { level: "live", type: "incident" } : { level: "normal", type: "chore" }),
    probability: name || isOutage ? SURE : LIKELY,
    owner: name ? { passage, text: name, form: "named" } : undefined,
  };
}

/** Where a pattern knows a passage, it replaces what the judge made of it. */
export function withForeign(verdicts: Verdict[], { passages }: Conversation): Verdict[] {
  const found = passages.flatMap(({ text, automated }, at) => (at > 0 && !automated && verdictOn(text, at)) || []);
  const known = new Set(found.map(({ phrase }) => phrase.passage));
  return [...verdicts.filter(({ evidence }) => !evidence.some((at) => known.has(at))), ...found];
}
