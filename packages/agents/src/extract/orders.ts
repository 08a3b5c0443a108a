import { baseForm, firstWord, isCommand, isLasting, isVerb } from "../language/verbs.ts";
import { isCourtesy, isIdle, type RequestPhrase } from "./asks.ts";
import { HANDLE, mentioned, NAME, person } from "./people.ts";

const ORDER = new RegExp(
  `^(?:(?:After|Once|Before) [^,]{1,60}, )?(?<also>(?:[Aa]lso|And|Then|Hey|Okay|So|Action (?:[Rr]equired|[Nn]eeded):|[Rr]eminder(?: to \\w+)?:|(?:TODO|[Tt]odo)(?: for \\w+)?:),? )?(?:(?<name>${NAME})(?:[,:]| [—–-]) )?(?<work>.*)`,
  "u",
);
const PASSIVE =
  /(?<=^|[,:;—–-] |^@\S{1,60} )(?:also |and |but |so )?(?<thing>(?:[\w#./'-]+ ){1,8}?)(?:still |also |really )?(?:(?:needs? to|ha(?:ve|s) to|must) (?:be|get)|needs?) (?<verb>[a-z-]+(?:ed|ing|t|en))\b(?<rest>.*)/i;
const NOT_A_THING = /^(?:I|we|you|they) $|\b(?:not?|nothing|longer|if|that|which)\b|n't/i;
const WANTED = new RegExp(
  `(?<name>${HANDLE})(?:[,:]| -)? (?:we |I )?(?:still |also )?need (?!to |you )(?<thing>.*)`,
  "u",
);
const ASSIGNED = new RegExp(`(?:^|[,;—–-] )(?<name>${NAME}|[a-z]+(?= will))(?: to| will(?: also)?) (?<work>.*)`, "u");
const REVIEW_WANTED =
  /\b(?:ptal(?: at)?|(?:any chance of|(?:can|could) I get|(?:I'd|would) (?:love|appreciate)) (?:a review|your (?:eyes|review)) (?:on|of))[:,]? (?:@\S+ )?(?<thing>[^@].*)/i;

/** A request with no words that lead up to its verb. There is one at most. */
export function orderIn(sentence: string): RequestPhrase[] {
  const ask =
    bareOrder(sentence) ??
    passiveOrder(sentence) ??
    want(sentence) ??
    reviewWanted(sentence) ??
    foreignRequest(sentence);
  return ask && !isCourtesy(sentence) ? [ask] : [];
}

/** "Sara to send the invite", as minutes put it. */
export function assignmentIn(sentence: string): RequestPhrase[] {
  const { name: word = "", work = "" } = ASSIGNED.exec(sentence)?.groups ?? {};
  const name = isVerb(firstWord(word)) ? undefined : person(word);
  if (!name || !isVerb(firstWord(work)) || isIdle(work)) return [];
  return [{ work, who: "named", name, firm: true, before: sentence.slice(0, sentence.indexOf(word)) }];
}

/** "Rotate the staging keys", "Ravi, rotate the staging keys". */
function bareOrder(sentence: string): RequestPhrase | undefined {
  const { also = "", name: word, work = "" } = ORDER.exec(sentence)?.groups ?? {};
  if (!(also || isLasting(work)) || !isCommand(work) || isIdle(work) || work.endsWith("?")) return undefined;
  const name = person(word);
  return { work, who: "listener", name, firm: name !== undefined || also.startsWith("Action") };
}

/** "The cert needs to be renewed" asks to "renew the cert". */
function passiveOrder(sentence: string): RequestPhrase | undefined {
  if (!/need|must|to be/.test(sentence)) return undefined;
  const { thing = "", verb = "", rest = "" } = PASSIVE.exec(sentence)?.groups ?? {};
  const base = baseForm(verb);
  if (!base || !isLasting(base) || NOT_A_THING.test(thing)) return undefined;
  const isName = !/^(?:the|this|these|our|it|an?|all)$/.test(firstWord(thing));
  const object = isName ? thing : thing.charAt(0).toLowerCase() + thing.slice(1);
  const name = sentence.startsWith("@") ? mentioned(sentence) : undefined;
  return { work: `${base} ${object.trim()}${rest}`, who: name ? "listener" : "anyone", name, firm: true };
}

/** "@ravi we need access to the cluster" */
function want(sentence: string): RequestPhrase | undefined {
  const { name, thing } = (sentence.includes(" need ") && WANTED.exec(sentence)?.groups) || {};
  return thing ? { work: `provide ${thing}`, who: "listener", name: person(name), firm: true } : undefined;
}

/** "PTAL at the caching PR", "Any chance of a review on the caching PR?" */
function reviewWanted(sentence: string): RequestPhrase | undefined {
  const thing = REVIEW_WANTED.exec(sentence)?.groups?.thing;
  return thing ? { work: `review ${thing}`, who: "listener", name: mentioned(sentence), firm: true } : undefined;
}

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
function foreignRequest(sentence: string): RequestPhrase | undefined {
  if (!ANY_MARKER.test(sentence)) return undefined;
  const work = FORMS.map(({ form }) => form.exec(sentence)?.groups?.work).find(Boolean);
  if (!work) return undefined;
  const name = person(/(?<![\w.])@[\w.-]+/.exec(sentence)?.[0]);
  return { work, who: "listener", name, firm: name !== undefined, isForeign: true };
}
