import { type Finding, isHidden, type Reference, type Relation, type Signal } from "@muster/schema";
import { countBy, uniq, uniqBy } from "es-toolkit";
import { answersTo, canonicalName, isBareNumber, repositoryOf, taskNumberIn } from "./names.ts";

interface Mention {
  name: string;
  /** The few words before it, in lower case. */
  lead: string;
}

const MOST_MENTIONS = 20;
const SCANNED_CHARACTERS = 20_000;
const LEAD_CHARACTERS = 48;

/** Finds the rare part of a name first: that is many times faster than trying every word as its start. */
const NAME = new RegExp(
  [
    String.raw`://(?<=(?<scheme>https?)://)[^\s<>()[\]|"']{1,400}`,
    String.raw`[#!]\d{1,9}\b(?<=(?<![\w&/.-])(?<repository>[\w./-]{0,100})[#!]\d+)`,
    String.raw`-\d{1,9}(?![\w-]|\.\d)(?<=(?<![\w-])(?<project>[A-Za-z][A-Za-z\d]{1,19})-\d+)`,
    String.raw` (?<=\b(?<sort>PR|MR|[Ii]ssue|[Pp]ull request) )\d{1,9}\b(?![.,:]\d|%)`,
  ].join("|"),
  "g",
);

/** Written like a tracker's key, but the name of a standard. */
const STANDARD = /^(?:utf|sha|iso|rfc|aes|cve|cwe|tls|ssl|http|covid|jdk|gpt|soc)-/;
/** Words after which `#12` counts something other than issues. */
const COUNTED =
  /\b(?:order|invoice|build|run|job|step|room|item|case|option|attempt|priority|customer|account|line|point|sprint|po|our|the)\s+$/;
const ITEM_PATH = /\/(?:issues?|pulls?|merge_requests|browse|incidents?|alerts?|tickets?|tasks?|bugs?|monitors?)\/./;

/** The keys, numbers and URLs by which a text names tracker items and tasks. */
function mentionsIn(whole: string): Mention[] {
  const text = whole.slice(0, SCANNED_CHARACTERS);
  const mentions: Mention[] = [];
  for (const match of text.matchAll(NAME)) {
    const { scheme, repository, project, sort } = match.groups ?? {};
    const prefix = scheme ?? repository ?? project ?? "";
    const start = match.index - prefix.length;
    const lead = text.slice(Math.max(0, start - LEAD_CHARACTERS), sort ? start + 1 : start).toLowerCase();
    const written = sort ? `${sort === "MR" ? "!" : "#"}${match[0].trim()}` : prefix + match[0];
    const name = scheme ? nameInLink(written) : canonicalName(written.replace(/^(?:pr|mr|issue)(?=[#!])/i, ""));
    if (!name || STANDARD.test(name) || (repository === "" && COUNTED.test(lead))) continue;
    if (mentions.push({ name, lead }) === MOST_MENTIONS) break;
  }
  return mentions;
}

function nameInLink(url: string): string | undefined {
  const address = url.replace(/[.,;:!?*`]{1,5}$/, "");
  return (
    /\/(mu-\d+)$/i.exec(address)?.[1]?.toLowerCase() ?? (ITEM_PATH.test(address) ? canonicalName(address) : undefined)
  );
}

const MOST_REFERENCES = 50;

/** GitHub's closing words, and a list that goes on after one. */
const CLOSING = /(?<!not |n't |partially |partly )\b(?:clos(?:e|es|ed)|fix(?:es|ed)?|resolv(?:e|es|ed)):? (?:issue )?$/;
const LIST_GOES_ON = /\d(?:,|,? and| &) $/;
/** Words that make the name after them background to what the sentence is about. */
const IN_PASSING =
  /\b(?:after|before|once|until|when|while|unlike|like|besides|since|than|without|blocks?|blocking|(?:blocked|caused|introduced) (?:by|in|on)|(?:similar|related|unrelated|due|addition|compared) to|(?:apart|aside|separate|different) from|(?:waiting|depends|depending) (?:on|for)|instead of|because of|as (?:in|with|for)|follow-?up (?:to|on|from)|not|cf\.?)\s+(?:[\w']+\s+){0,3}$/;

function inRelation(relation: Relation, names: string[] = []): Reference[] {
  return names.map((name) => ({ name: canonicalName(name), relation }));
}

/** `PROJ-1` and `PROJ-2` are of one sort, and `INC-7` of another. */
function sortOf(name: string): string {
  return name.replace(/\d+/g, "");
}

function linksOf({ links = [] }: Signal, mentions: Mention[]): Reference[] {
  const names = uniq(links.map(canonicalName));
  const counts = countBy(names, sortOf);
  const inPassing = mentions.filter(({ lead }) => IN_PASSING.test(lead)).map(({ name }) => name);
  return names.map((name) => {
    if (inPassing.some((mention) => answersTo([name], mention))) return { name, relation: "mention" };
    return { name, relation: counts[sortOf(name)] === 1 ? "link" : "listed" };
  });
}

function closedIn(mentions: Mention[]): string[] {
  let closing = false;
  return mentions.flatMap(({ name, lead }) => {
    closing = CLOSING.test(lead) || (closing && LIST_GOES_ON.test(lead));
    return closing ? [name] : [];
  });
}

/** What a pull request is the work for: what its source says, else what its text closes, else the key that opens its title. */
function fixedBy(signal: Signal, mentions: Mention[]): string[] {
  const opening = mentionsIn(signal.title).filter(({ lead }) => /^[[(]?$/.test(lead));
  const claims = [signal.fixes ?? [], signal.closes ?? [], closedIn(mentions), opening.map(({ name }) => name)];
  return uniq((claims.find((names) => names.length > 0) ?? []).map(canonicalName));
}

function ofPullRequest(signal: Signal, mentions: Mention[]): Reference[] {
  const fixed = fixedBy(signal, mentions);
  const counts = countBy(fixed, sortOf);
  const links = linksOf(signal, mentions).map(({ name }) => name);
  return [
    ...fixed.map((name): Reference => ({ name, relation: counts[sortOf(name)] === 1 ? "fixes" : "mention" })),
    ...inRelation("mention", fixed.length > 0 ? links : []),
  ];
}

/** A message is about the one thing that it names, unless it names that in passing. */
function subjectOf(mentions: Mention[]): string[] {
  const named = uniq(mentions.filter(({ lead }) => !IN_PASSING.test(lead)).map(({ name }) => name));
  const things = named.filter((name) => !named.some((other) => other.length > name.length && answersTo([other], name)));
  return things.length === 1 ? things : [];
}

function finishedTasks(signal: Signal, mentions: Mention[]): string[] {
  const merged = signal.kind === "pull_request" && signal.state === "done";
  // A reader that fills `fixes` knows the branch, and has left out of `closes` what did not reach the default one.
  const closes = signal.closes ?? (merged && !signal.fixes ? closedIn(mentions) : []);
  return closes.filter((name) => taskNumberIn(canonicalName(name)) !== undefined);
}

function mentionsOf(signal: Signal, finding: Finding, sole: boolean): Mention[] {
  if (!isHidden(finding.role)) return mentionsIn(`${signal.title}\n${signal.body}`);
  const quoted = mentionsIn(finding.quote);
  return quoted.length > 0 || !sole ? quoted : mentionsIn(`${signal.title}\n${finding.context ?? ""}`);
}

/** All that a finding names, each thing once and in its strongest relation. */
export function referencesOf(signal: Signal, finding: Finding, names: string[], sole: boolean): Reference[] {
  const mentions = mentionsOf(signal, finding, sole);
  const isTalk = isHidden(finding.role) || (finding.role === "capture" && signal.source !== "muster");
  const thread = isTalk && signal.thread && signal.thread !== signal.id ? inRelation("thread", [signal.thread]) : [];
  const repository = repositoryOf([...names, ...thread.map(({ name }) => name)]);
  const named = [
    ...(signal.kind === "pull_request" ? ofPullRequest(signal, mentions) : []),
    ...inRelation("depends", signal.blocked_by),
    ...inRelation("about", isTalk ? subjectOf(mentions) : []),
    ...linksOf(signal, mentions),
    ...mentions.map(({ name }): Reference => ({ name, relation: "mention" })),
  ]
    .map(({ name, relation }) => ({ name: isBareNumber(name) ? repository + name : name, relation }))
    .filter(({ name }) => name !== "" && !answersTo(names, name));
  const closes = inRelation("closes", finishedTasks(signal, mentions));
  return [...closes, ...uniqBy([...thread, ...named], ({ name }) => name)].slice(0, MOST_REFERENCES);
}
