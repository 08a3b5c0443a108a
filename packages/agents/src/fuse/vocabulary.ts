import { words } from "../similar/words.ts";

function termsOf(table: Record<string, string>): Map<string, string> {
  return new Map(Object.entries(table).flatMap(([term, list]) => words(list).map((word) => [word, term])));
}

/** What is wrong, in the words of monitors, engineers and customers. A symptom's term starts with `!`. */
export const SYMPTOMS = termsOf({
  "!failing": `fail failure error broken broke breaks down outage unavailable unreachable unable cannot crash dead 5xx
    500 502 503 rejected refused exception offline bouncing`,
  "!slow": "slow slowly slowness sluggish latency p95 p99 lag laggy forever ages crawling",
  "!stalled": "stuck stalled hang hung frozen freezes timeout 504 delay late backlog piling",
  "!full": "full filling exhausted exhaustion capacity",
  "!expiring": "expire expiry expiration lapse renew renewal",
  "!wrong": "wrong incorrect incorrectly mismatch inaccurate garbled",
  "!doubled": "duplicate twice double",
  "!missing": "missing blank empty disappeared vanished",
});

export const SYNONYMS = termsOf({
  login: "login signin logon authentication auth",
  database: "database db postgres postgresql mysql",
  certificate: "certificate cert ssl tls",
  mail: "email mail",
  payment: "payment pay paid",
  memory: "memory oom ram heap",
  kubernetes: "kubernetes k8s",
  image: "image photo picture",
  docs: "docs documentation",
  config: "config configuration",
  deploy: "deploy deployment rollout",
  password: "password pwd",
  repository: "repository repo",
});

/** Phrases that stand for one word. */
export const PHRASES: [RegExp, string][] = [
  [/\b(?:log|sign)(?:s|ged|ging|ed|ing)?[ -]?in(?:to)?\b/gi, "login"],
  [/\bcheck(?:ing)?[ -]out\b/gi, "checkout"],
  [/\btim(?:e|es|ed|ing) out\b/gi, "timeout"],
  [/\b(?:can['’]t|(?:not|n['’]t|stopped) (?:work|load|respond)(?:ing)?|5(?:xx|0[023])s?)\b/gi, " failing"],
  [/\bout of (?:disk )?space\b/gi, "disk full"],
  [/\be-mail/gi, "email"],
];

/** Words that any report or request might hold, and so say nothing of which one it is. */
export const COMMONPLACE = new Set(
  words(`issue problem bug incident alert alerting firing critical urgent urgently warning high low rate above below over
  under threshold percent service server system app application page site customer user people team client everyone
  anyone someone anybody somebody nobody no not today tomorrow yesterday morning afternoon evening night tonight week
  monday tuesday wednesday thursday friday saturday sunday now still since last next first minute min hour day second
  time ago right really very many multiple several every each any one two three few lot get got getting see seen seem
  look like think know need want make take go going come keep try tried say said tell told show use using work new old
  report return happen affect cause start begin began asap soon up out off back only even yet fyi heads hello dear
  regards thank sorry ok okay yes sure thing something anything else same way let us fwd fw eod prod production
  investigate fix check handle resolve debug help find figure sort dig request around through until per via may might
  must won isn doesn didn aren wasn haven hasn d m`),
);

/** Verbs that ask for a matter to be dealt with, and for no piece of work beside it. */
export const DEALING = new Set(
  words(`look investigate fix check handle resolve debug patch take work help find figure sort dig triage diagnose
  troubleshoot address deal pick own see get finish repair restore solve treat chase`),
);

/** Verbs that ask for the same piece of work. */
export const ACTIONS = termsOf({
  write: "write draft prepare document",
  review: "review approve",
  revert: "revert roll rollback",
  send: "send share forward",
  grant: "grant give",
  upgrade: "upgrade bump update",
  renew: "renew replace rotate",
  create: "create add build implement set",
  remove: "remove delete drop",
});

/** Words of one sort that exclude each other: a fault on one is not the fault on another. */
export const ALTERNATIVES: Record<string, string> = {
  environment: "production prod=production live=production staging sandbox dev qa",
  platform: "ios iphone=ios ipad=ios android windows macos mac=macos linux",
  browser: "safari chrome firefox",
  region: "eu europe=eu european=eu emea=eu apac asia=apac",
  format: "csv pdf xlsx excel=xlsx json xml",
  month: "january february march april june july august september october november december",
};
