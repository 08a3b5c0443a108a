import type { Ask } from "./asks.ts";
import { person } from "./people.ts";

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

/** A request in a language other than English. It is firm only if it names someone. */
export function foreignRequest(sentence: string): Ask | undefined {
  if (!ANY_MARKER.test(sentence)) return undefined;
  const work = FORMS.map(({ form }) => form.exec(sentence)?.groups?.work).find(Boolean);
  if (!work) return undefined;
  const name = person(/(?<![\w.])@[\w.-]+/.exec(sentence)?.[0]);
  return { work, who: "listener", name, firm: name !== undefined, isForeign: true };
}
