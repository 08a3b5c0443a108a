import { canonicalName } from "./names.ts";

export interface Mention {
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
export function mentionsIn(whole: string): Mention[] {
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
