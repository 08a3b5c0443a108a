import { CRITICAL_WORDS, SECURITY } from "../language/cues.ts";
import { affirms, phrases } from "../language/pattern.ts";
import { type Outage, outageIn } from "../outage/outage.ts";
import { RELIED_ON } from "../outage/phrases.ts";

const FAULT = phrases(
  "(?:is|are|'s|'re|been|keeps?|kept|started|still|now)(?: \\w+ly| still| now| all| just)? (?:failing|broken|borked|busted|5\\d\\ding|at (?:9\\d|100)(?=%)|crashing|crash-?looping|timing out|erroring|hanging|freezing|stuck|flaky|flapping|lagging(?! behind)|falling behind|piling up|restarting|stale|delayed by|leaking|spiking|dropping|red|slow|unresponsive|unavailable|corrupt(?:ed)?|degraded|backed up|backing up|(?:almost|nearly) full|blank|returning (?:errors|empty|wrong|stale|null))",
  "(?:is|are|has|have)(?<!\\b(?:he|she|I|we|you) \\w+)(?: not|n't) (?:been )?(?:working|loading|responding|starting|sending|arriving|syncing|run(?:ning)?|updating|firing|going (?:through|out)|being \\w+ed)|not (?:working(?! (?:on|today|tomorrow|this))|loading|responding)",
  "(?:does|do|wo)(?:n't| not) (?:work(?! for (?:me|us)| on \\w+days?| here)|load|start|build|compile|render)|stopped (?:working|responding|sending|syncing|processing)",
  "(?:may|might) be (?:down|broken|failing)(?=[.,!?]|$| again| for)",
  "fails(?! fast)|failing (?:on|in|for|with|since|again)|(?:just|has|have) (?:failed|crashed|broken?)|(?:failed|crashed|broke)(?: again)? (?:last night|yesterday|again|with|on|in|overnight|this morning)|crashes|times out|hangs|freezes (?:on|when|after)|throws",
  "(?:returns?|returning|throwing|getting|seeing|gives?|giving|serving|shows?|showing|reporting)(?: [\\w-]+){0,3} (?:[45]\\d\\ds?|5xx|errors?|exceptions?|time-?outs|failures)",
  "(?:can't|cannot|unable to) (?:log ?in|sign ?in|connect|access|load|check ?out|pay|upload|download|deploy|reach the)",
  "(?:connections|latency|errors|error rate|cpu|memory) (?:is |are )?(?:spiking|spiked|climbing|through the roof)|\\w+ failures (?:on|in|for|affecting)",
  "oom[ -]?kill(?:ed|s)?|(?:out of|running out of) (?:memory|disk|space|connections)|memory leak|disk (?:is )?full|data loss|(?:charged|billed) twice|double[ -]charged",
  "(?:cert|certificate|token|key|licen[cs]e|domain)s?(?: [\\w.-]+){0,5} (?:expired|expires?)|(?:found|there's|there is|hit) a (?:\\w+ )?(?:bug|regression|typo)",
  "(?:has|shows|showing) (?:a typo|a bug|the wrong)|(?:gives|returns|produces) an? (?:empty|blank|corrupt)",
  "(?:backup|job|cron|sync|import|export|pipeline)s? (?:didn't|did not|never) (?:run|finish|complete)|never arrives?|silently (?:skip|drop|fail)\\w*",
  "(?:queue|backlog|lag|memory)(?: \\w+)? keeps (?:growing|climbing)|takes (?:\\d+ ?(?:s|seconds|minutes)|forever|ages) to (?:load|respond)",
  "(?:total|amount|price|number|count|date|result)s?(?: \\w+){0,4} (?:is|are) (?:wrong|incorrect)",
);

const PRIVATE_LIFE =
  /\b(?:my|his|her) (?:\w+ )?(?:laptop|wi-?fi|internet|vpn|car|train|phone|mic|camera|headset|audio|video|connection|brain|back|kid|calendar|inbox|day)\b|\b(?:coffee|espresso|plane|flight|elevator|lift|fridge|dishwasher|traffic jam|in traffic|parking|weather|dentist|doctor|\w+day (?:doesn't|won't) work)\b|\bI(?:'m| am)(?: \w+)? (?:stuck|slow|full|down)\b/i;
/** A flight is private life, but "flight search is down" is not. */
const ABOUT_A_SYSTEM = new RegExp(`(?<!\\bmy (?:\\w+ )?)${RELIED_ON.source} (?:is|are|went)\\b`, "i");
const JOKE = /\b(?:lol|haha)\b/i;
const QUESTION =
  /^(?:\W*@\S+ )*(?:is|are|was|were|does|do|did|has|have|what|how|should|would)\b(?! any(?:one|body) (?:else|know why)| (?:the |our )?\w+ down\b).*\?$/i;
const SUPPOSING = /^(?:or |and )?if (?!you|any)/i;
const OVER =
  /^(?:I |we )?(?:just )?(?:fixed|resolved|patched|merged|shipped|solved)\b|\b(?:post-?mortem|as expected|as it should|by design|on purpose)\b/i;

/** "The outage" and "all the P0 bugs" refer to a fault that is known, and report none. */
const ALLUSION =
  /\b(?:the|that|their|those|all)(?: [\w-]+){0,2} (?:outage|p0|sev ?1|leak|vulnerabilit(?:y|ies)|xss|cve[\d-]*|breach|data loss)\b(?! (?:is|are) (?:still|back|ongoing|affecting|getting worse|spreading))/gi;

/** Whether a sentence says that something is wrong now. */
export function reportsFault(sentence: string): boolean {
  return faultIn(sentence) !== undefined;
}

/** A fault is `stated` in words that the rules know, or else only `likely` by the outage model. */
export function faultIn(sentence: string): "stated" | "likely" | undefined {
  if (SUPPOSING.test(sentence)) return undefined;
  const news = sentence.replace(ALLUSION, "it");
  const outage = outageIn(news);
  if (outage === "feared") return "stated";
  if (QUESTION.test(sentence)) return undefined;
  if (isCertain(outage)) return isExcused(news) ? undefined : "stated";
  const isStated = outage === "partial" || [FAULT, SECURITY, CRITICAL_WORDS].some((cue) => affirms(news, cue));
  if (!(isStated || outage) || JOKE.test(sentence) || isNoWork(sentence)) return undefined;
  return isStated ? "stated" : "likely";
}

function isCertain(outage: Outage | undefined): boolean {
  return outage === "live" || outage === "non-production";
}

/** In "Fixed the typo, but now prod is down", the first clause does not excuse the second. */
function isExcused(outage: string): boolean {
  return (
    isNoWork(outage) && outage.split(/[,;] | but /).every((clause) => isNoWork(clause) || !isCertain(outageIn(clause)))
  );
}

function isNoWork(statement: string): boolean {
  return (PRIVATE_LIFE.test(statement) && !ABOUT_A_SYSTEM.test(statement)) || OVER.test(statement);
}
