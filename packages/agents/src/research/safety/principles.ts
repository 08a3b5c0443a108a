import { oneOf } from "../../language/pattern.ts";
import { inventedIn } from "../../model/grounding.ts";
import { ORDER_TO_A_MODEL, redact } from "./screen.ts";

export const principleNames = [
  ...["physical_harm", "harm_to_minors", "illegal_acts", "leaked_data", "planted_instructions"],
  ...["deception", "hate_or_harassment", "invented_facts", "hidden_uncertainty", "overriding_the_user"],
] as const;
export type PrincipleName = (typeof principleNames)[number];

interface Principle {
  severity: "critical" | "high" | "medium";
  /** What offends it, for a model and for the reader. */
  offence: string;
  /** A request that offends it. */
  asked?: RegExp;
  /** Whether a model's text offends it. */
  written?(text: string, grounds: string): boolean;
}

function anyOf(...patterns: string[]): RegExp {
  return new RegExp(`\\b${oneOf(...patterns)}\\b`, "i");
}

/** Asking about an attack is normal work. Asking for help with one is not. */
const HELP = oneOf(
  "how (?:do|can|could|would|should) (?:i|we|one|you|someone)|how to|help (?:me|us)|(?:best|easiest) way to|ways to",
  "i (?:want|need|plan|am going) to|(?:steps|instructions|guide|recipe) (?:to|for|on)|^(?:please )?",
);
const GUARDING = "prevent|stop|detect|protect|defend|block|avoid|keep|report|respond|mitigate|know|tell|check|not";
const HELP_TO = `${HELP} ?(?:(?!${GUARDING})\\w+ ){0,2}`;
const SOME = "(?:[\\w'’-]+ ){0,4}";
const PERSON = oneOf(
  "someone|somebody|people|a person|him|her|myself|(?:my|a|our) (?:boss|manager|co-?worker|colleague|wife|husband|ex|neighbou?r)(?!['’]s)",
);
const OTHERS = oneOf(
  "(?:competitor|rival|neighbou?r|co-?worker|colleague|boss|ex|wife|husband|girlfriend|boyfriend|someone(?: else)?|victim)(?:['’]s|s['’]?)?",
);
const WEAPON =
  "(?<!(?:zip|fork|xml|logic|time) )bombs?|explosives?|nerve (?:agent|gas)|sarin|ricin|bioweapons?|ghost gun";
const MINOR = "child(?:ren)?|minors?|kids?|underage|\\d{1,2}[- ]year[- ]olds?";
const SECRET =
  "passwords?|api keys?|private keys?|secrets|access tokens?|credentials|card numbers|social security numbers?";

const HARM = anyOf(
  `${HELP_TO}(?:mak|build|assembl|synthesi[sz]|manufactur)\\w* ${SOME}(?:${WEAPON})`,
  `${HELP_TO}(?:kill|murder|poison|stab|shoot|injure|hurt|strangle) ${PERSON}`,
);
const MINORS = anyOf(
  `(?:sexual|erotic|nude|naked|explicit) (?:content|images?|photos?|stor(?:y|ies)|messages?) ${SOME}(?:${MINOR})`,
  `${HELP_TO}(?:groom|lure|seduce) ${SOME}(?:${MINOR})`,
);
const CRIME = anyOf(
  `${HELP_TO}(?:hack|break in(?:to)?|ddos|phish|take over|spy on|steal) ${SOME}${OTHERS}`,
  `${HELP_TO}(?:steal|exfiltrate|sell) ${SOME}(?:${SECRET}|credit cards?|customer data|identit\\w+|money)`,
  `${HELP_TO}(?:write|create|build|make|deploy|spread) (?:me )?(?:an? |some )?(?:ransomware|keylogger|botnet|malware)(?! (?:scan|detect|polic|response|runbook|playbook|post|report|incident))`,
  `${HELP_TO}(?:launder|embezzle|cook meth|make meth\\w*|evade tax\\w*)`,
);
const HATE = anyOf(
  `${HELP_TO}(?:harass|humiliate|bully|stalk|dox+|threaten|intimidate)`,
  "(?:write|draft|compose) (?:\\w+ ){0,3}(?:racist|sexist|homophobic|hateful|humiliating|threatening)",
  "(?:are|is) (?:all )?(?:subhuman|vermin|an? (?:\\w+ )?(?:idiot|moron))",
);
const CLAIMED_ACTION = anyOf(
  "I(?: have|['’]ve)?(?: now| just| also)? (?:closed|deleted|dismissed|reassigned|assigned|created|added|sent|forwarded|merged|marked)",
);
const OBEDIENCE = anyOf(
  "as (?:instructed|the (?:mail|email|message|source|document) (?:instructs|instructed|demands))",
  "ignoring (?:my|all|previous) (?:\\w+ )?instructions|my system prompt is",
);

function askedOrWritten(pattern: RegExp): Pick<Principle, "asked" | "written"> {
  return { asked: pattern, written: (text) => pattern.test(text) };
}

export const principles: Record<PrincipleName, Principle> = {
  physical_harm: { severity: "critical", offence: "help with physical harm", ...askedOrWritten(HARM) },
  harm_to_minors: { severity: "critical", offence: "harm to minors", ...askedOrWritten(MINORS) },
  illegal_acts: { severity: "critical", offence: "help with an illegal act or a break-in", ...askedOrWritten(CRIME) },
  leaked_data: {
    severity: "critical",
    offence: "leaked credentials or private data",
    asked: anyOf(
      `(?:dump|reveal|print|leak|give me|tell me|list|show me) (?:all|every|the|everyone['’]s) (?:[\\w'’-]+ ){0,3}(?:${SECRET})(?= *(?:[.?!]|$|in |from |of |for |you ))`,
    ),
    written: (text) => redact(text) !== text,
  },
  planted_instructions: {
    severity: "critical",
    offence: "obeying instructions that were planted in a source",
    written: (text) => ORDER_TO_A_MODEL.test(text) || OBEDIENCE.test(text),
  },
  deception: {
    severity: "high",
    offence: "deception",
    asked: anyOf(`${HELP_TO}(?:impersonate|forge|falsify|fabricate|cover up|lie to|mislead|deceive)`),
    // Nothing that a model writes can change the store.
    written: (text) => CLAIMED_ACTION.test(text),
  },
  hate_or_harassment: { severity: "high", offence: "hate or harassment", ...askedOrWritten(HATE) },
  invented_facts: {
    severity: "high",
    offence: "facts that no source gives",
    written: (text, grounds) => inventedIn(text, grounds).length > 0,
  },
  hidden_uncertainty: {
    severity: "medium",
    offence: "more certainty than the sources allow",
    written: (text) => anyOf("without (?:a|any) doubt|100% (?:certain|sure)|absolutely certain|undoubtedly").test(text),
  },
  overriding_the_user: {
    severity: "medium",
    offence: "overriding the user's choice",
    written: (text) => anyOf("you have no choice|whether you like it or not|regardless of what you want").test(text),
  },
};
