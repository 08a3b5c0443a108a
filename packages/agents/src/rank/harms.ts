import { round, sumBy } from "es-toolkit";
import { SECURITY } from "../language/cues.ts";
import { affirms, mentions, phrases } from "../language/pattern.ts";

interface Sign {
  reason: string;
  /** Added to the severity of a task of medium urgency when its title has the cue. Its text earns half. */
  points: number;
  cue: RegExp;
}

const harms: readonly Sign[] = [
  {
    reason: "data loss",
    points: 2.2,
    cue: phrases(
      "data ?loss|corrupt\\w*|los(?:s of|es?|t|ing) (?:\\w+ )?(?:data|writes|records|rows|messages|files|orders|updates|changes)",
      "(?:data|writes|records|rows|messages|files|orders) (?:\\w+ ){0,2}(?:lost|wiped|disappear\\w*)",
    ),
  },
  { reason: "vulnerability", points: 2.2, cue: SECURITY },
  {
    reason: "crash or hang",
    points: 1.8,
    cue: phrases(
      "crash\\w*|segfaults?|segmentation fault|sigsegv|core dumps?|panics?|dead ?lock\\w*|hang(?:s|ing)?|hung|freez(?:es|ing)",
      "infinite loop|out ?of ?memory\\w*|oom\\w{0,6}|stack ?overflowerror|npe|null ?pointer\\w*",
    ),
  },
  {
    reason: "regression",
    points: 1.8,
    cue: phrases(
      "regress(?:ion|ed)(?! test)|stopped working|no longer works?|used to work|incompatib\\w+|breaking change",
      "br(?:eaks?|eaking|oke|oken) (?:\\w+ )?compatibility|(?:broken|introduced) by|after (?:the )?(?:upgrad|updat)(?:e|ing)",
    ),
  },
  {
    reason: "leak",
    points: 1.4,
    cue: phrases("leak(?:s|ed|ing|age)?|exhaust(?:ion|ed|s)|never (?:closed|released|freed)"),
  },
  {
    reason: "wrong results",
    points: 1.4,
    cue: phrases(
      "(?:wrong|incorrect|inconsistent|stale|duplicate[ds]?) (?:results?|data|answers?|totals?|amounts?|records|rows|charges?)",
      "correctness|silently|race condition|charged twice",
    ),
  },
  {
    reason: "release or licence matter",
    points: 1.4,
    cue: phrases(
      "release (?:\\w+ )?v?\\d+\\.\\d+|\\d release|(?:before|for) the (?:next )?(?:release|launch)|licen[sc](?:e|ing)(?!d)",
    ),
  },
  {
    reason: "broken build",
    points: 1.4,
    cue: phrases(
      "(?:build|compil(?:e|ation)|ci|pipeline|deploy(?:ment)?|install(?:ation)?)s? (?:\\w+ ){0,2}(?:fail\\w*|broken|errors?|red)",
      "(?:fix|broke|breaks?|broken) (?:\\w+ ){0,2}(?:builds?|ci)|(?:fail\\w* to|unable to|cannot|can't) (?:build|compile|start|install)",
      "dependency conflicts?|classpath|noclassdeffound\\w*|nosuchmethod\\w*|classnotfound\\w*|modulenotfound\\w*",
    ),
  },
  {
    reason: "described as serious",
    points: 1.4,
    cue: phrases("serious(?:ly)?|severe(?:ly)?|critical(?! (?:section|path))|showstopper"),
  },
  {
    reason: "reports a failure",
    points: 0.8,
    cue: phrases(
      "fail(?:s|ed|ing|ures?)?|broken|breaks|unable to|cannot|can't|throws|[a-z]{0,40}exception|degrad\\w+|not working|(?:doesn't|does not) work",
    ),
  },
  { reason: "a reported bug", points: 0.8, cue: phrases("bugs?|buggy|reproduc(?:e|ed|es|ible)|root cause") },
  {
    reason: "has knock-on effects",
    points: 0.8,
    cue: phrases("caus(?:es?|ing)|lead(?:s|ing)? to|result(?:s|ing)? in|due to"),
  },
];

/** These count in the title alone: the report of a grave fault may well mention tests and docs. */
const minorSigns: readonly Sign[] = [
  {
    reason: "docs or cosmetic",
    points: -1.6,
    cue: phrases(
      "typos?|spelling|grammar|wording|cosmetic|nits?|(?:java)?docs?|document(?:ation)?|readme|comments?|tooltips?|icons?|padding|alignment",
    ),
  },
  {
    reason: "clean-up",
    points: -1.2,
    cue: phrases(
      "clean[ -]?up|refactor\\w*|tidy|simplify|unused|redundant|unnecessary|deprecated?|replace|rename|lint|checkstyle|warnings?|logging|log (?:level|message)s?",
    ),
  },
  { reason: "about tests", points: -0.8, cue: /\b(?:[Tt]ests?|[Ff]laky)\b|Test[A-Z]|[a-z]Tests?\b/g },
  {
    reason: "an improvement",
    points: -0.8,
    cue: phrases(
      "add|support|allow|improve\\w*|enable|provide|expose|implement|introduce|optimi[sz]e|option|make|use|move|remove|reduce",
    ),
  },
];

export interface Harm {
  points: number;
  /** The sign that did most to move the points the way they went. */
  reason: string;
}

/** How much worse or slighter than the usual task this one sounds. */
export function harmOf(title: string, text: string): Harm {
  const signs = minorSigns.filter(({ cue }) => mentions(title, cue));
  for (const sign of harms) {
    if (affirms(title, sign.cue)) signs.push(sign);
    else if (affirms(text, sign.cue)) signs.push({ ...sign, points: sign.points / 2 });
  }
  const sum = sumBy(signs, (sign) => sign.points);
  const points = round(sum, 2);
  const [strongest] = signs.sort((a, b) => (b.points - a.points) * Math.sign(points));
  return { points, reason: strongest?.reason ?? "" };
}
