import { words } from "../language/words.ts";

function termsOf(table: Record<string, string>): Map<string, string> {
  return new Map(Object.entries(table).flatMap(([term, list]) => words(list).map((word) => [word, term])));
}

/** One term for each group of words that mean the same. The term for a symptom starts with `!`. */
export const TERMS = termsOf({
  "!failing": `fail failure error broken broke breaks down outage unavailable unreachable unable cannot crash dead
    rejected refused exception offline bouncing missing blank empty disappeared vanished`,
  "!slow": "slow slowly slowness sluggish latency lag laggy forever crawling delay late backlog piling behind",
  "!full": "full exhausted exhaustion capacity",
  "!expiring": "expire expiry expiration lapse renew renewal",
  "!wrong": "wrong incorrect incorrectly mismatch inaccurate garbled",
  "!doubled": "duplicate twice double",

  login: "login signin logon authentication auth",
  database: "database db postgres postgresql mysql",
  certificate: "certificate cert ssl tls",
  mail: "email mail",
  payment: "payment pay paid",
  memory: "memory oom ram heap",
  image: "image photo picture",
  docs: "docs documentation",
  config: "config configuration",
  deploy: "deploy deployment rollout",
  repository: "repository repo",
  flaky: "flaky flakiness flake",
  launch: "launch startup",
  delete: "delete deletion erase erasure",
});

/** Phrases that stand for other words. What is stuck may be called slow or broken, so it is both. */
export const PHRASES: [pattern: string, meaning: string][] = [
  ["(?:log|sign)(?:s|ged|ging|ed|ing)?[ -]in(?:to)?", "login"],
  ["check(?:ing)?[ -]out", "checkout"],
  ["tim(?:e|es|ed|ing) ?outs?|504s?|stuck|stalled|hang(?:s|ing)?|hung|frozen|freezes", "slow failing"],
  ["can['’]t|\\w*(?:not|n['’]t|stopped) (?:work|load|respond)(?:ing)?|5(?:xx|0[023])s?|locked out", "failing"],
  ["(?:nobody|no one) can|(?:not|never) (?:arriv|receiv|deliver)\\w{1,3}", "failing"],
  ["cross-site scripting", "xss"],
  ["(?:running |ran )?out of (?:disk )?space|(?:low )?disk space(?: low)?", "disk full"],
  ["fill(?:s|ing) up", "full"],
  ["p9[059]", "latency"],
  ["e-mails?", "mail"],
  ["k8s", "kubernetes"],
];

/** Words that any report or request might hold, and so say nothing of which one it is. */
export const COMMONPLACE = new Set(
  words(`issue problem bug incident alert firing critical urgent urgently warning high low rate above below over under
  threshold percent success service server system app application page site customer user people team client everyone
  everybody anyone someone anybody somebody nobody none no not today tomorrow yesterday morning afternoon evening night
  tonight week monday tuesday wednesday thursday friday saturday sunday now still since last next first minute min hour
  day second time ago right really very many multiple several every each any one two three few lot get got getting see
  seen seem look like think know need want make take go going come keep try tried say said tell told show use using used
  work new old return throw happen affect cause start begin began asap soon up out off back only even yet fyi heads hello dear
  regards thank sorry ok okay yes sure thing something anything anywhere everywhere else same way let us fwd fw eod prod
  production investigate fix check handle resolve debug help find found figure sort dig request around through until per
  via may might must won isn doesn didn aren wasn haven hasn completely entire whole nearly almost immediately currently
  within without near due pr following latest version case code`),
);

/** Verbs that ask for a matter to be dealt with, and for no piece of work beside it. */
export const DEALING = new Set(
  words(`look investigate fix check handle resolve debug patch take work help find figure sort dig triage diagnose
  troubleshoot address deal pick own see get finish repair solve treat`),
);

/** Verbs that ask for the same piece of work. */
export const ACTIONS = termsOf({
  change: "change add build create implement make put set support update upgrade bump",
  write: "write draft prepare document",
  review: "review approve",
  revert: "revert roll rollback",
  send: "send share forward",
  grant: "grant give provide",
  delete: "remove delete drop erase",
  run: "run rerun schedule",
});

/** Words of one sort that exclude each other: a fault on one is not the fault on another. `a=b` reads a as b. */
export const ALTERNATIVES: Record<string, string> = {
  environment: "production prod=production staging sandbox",
  platform: "ios iphone=ios ipad=ios android windows macos mac=macos linux",
  browser: "safari chrome firefox",
  region: "eu europe=eu european=eu emea=eu apac asia=apac us-east us-west us-central",
  format: "csv pdf xlsx excel=xlsx json xml",
  month: "january february march april june july august september october november december",
};
