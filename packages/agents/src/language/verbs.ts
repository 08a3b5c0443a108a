function setOf(list: string): ReadonlySet<string> {
  return new Set(list.trim().split(/\s+/));
}

/** Verbs whose work outlasts the conversation. */
const LASTING = setOf(`
  add adjust analyse analyze announce apply approve archive arrange assess assign audit automate backfill backport
  benchmark bisect book build bump buy cancel chase cherry-pick circulate clean collect compile complete configure
  confirm contact convert coordinate correct create debug decommission delete deliver demo deploy deprecate diagnose disable
  distribute document double-check downgrade draft drain e-mail edit email enable escalate estimate evaluate export
  extend file finalise finalize finish fix forward generate grant harden hotfix implement import improve increase
  install instrument integrate interview investigate invite land merge migrate mitigate monitor notify onboard optimise
  optimize order organise organize patch pay ping polish port prepare print prioritise prioritize profile proofread provide
  provision prune publish purge re-enable re-run rebase reboot rebuild redeploy redo reduce refactor refresh refund
  register reindex release remove rename renew reopen repair replace reply repro reproduce request rerun reschedule
  research reset resize resolve respond restart restore retest revert review revise revoke rework rewrite roll
  rollback rotate sanitise sanitize scale schedule scope send ship sign submit summarise summarize sync test translate
  triage troubleshoot tune unblock uninstall update upgrade upload validate verify write
`);

/** Verbs that are as often about the next minute as about work: "I'll put it on the screen". */
const LIGHT = setOf(`
  address advise answer ask attach attend back block bring call change check clarify clear close come compare continue
  copy cover cut decide define design dig discuss do download drop explain explore figure fill find flag flip follow
  gather get give go grab handle have help identify include kick let list lock log look loop lower make mark
  measure meet move open own pair pick plan post promote propose pull push put raise reach read record remind report
  retry return run save see set share sort speak spin split start stop swap switch tag take talk tell throw track try
  turn use watch wire work wrap
`);

const LASTING_PHRASE =
  /^(?:(?:look|dig) into|follow up|(?:set|spin|wire) up|reach out|put together|take care|(?:figure|sort|find) out|(?:open|raise|cut) (?:an? |the )?(?:new )?(?:pr|pull|ticket|issue|bug|release)|check (?:with|why|whether)|talk (?:to|with)|pick up)\b/i;

const IRREGULAR: Record<string, string> = {
  built: "build",
  done: "do",
  paid: "pay",
  rebuilt: "rebuild",
  redone: "redo",
  rewritten: "rewrite",
  sent: "send",
  taken: "take",
  written: "write",
};

export function isVerb(word: string): boolean {
  return LASTING.has(word) || LIGHT.has(word);
}

export function firstWord(text: string): string {
  return /^[\p{L}'’-]*/u.exec(text)?.[0].toLowerCase() ?? "";
}

/** Whether words that open with a verb describe work that takes place later. */
export function isLasting(work: string): boolean {
  return LASTING.has(firstWord(work)) || LASTING_PHRASE.test(work);
}

const OBJECT =
  /^[\p{L}-]{2,}(?: up| out| back| into| at| on| with)? (?:(?:the|an?|our|your|my|this|these|that|all|it|them|me|us|\S*[\d#]\S*)(?!\p{L})|\p{Lu})/u;
const OWN_VERB =
  /^\S+ (?:(?!if|whether|that|why|wh\w+|once)\S+ ){0,4}?(?:is|are|was|were|has|have|went|looks|works|failed|passed|done)\b/;

/** Whether a first word is followed as a verb would be: "dockerize the worker". */
export function hasObject(work: string): boolean {
  return OBJECT.test(work);
}

/** "Build the image" is a command, and "Build 412 is green" is not. */
export function isCommand(work: string): boolean {
  return isVerb(firstWord(work)) && hasObject(work) && !OWN_VERB.test(work);
}

const WORK_THING =
  /\b(?:fix|patch|pr|mr|branch|logs?|docs?|tests?|ticket|issue|bug|build|script|config|alerts?|dashboards?|data|quer(?:y|ies)|code|review|spec|design|plan|report|release|deploy|migration|vendor|customers?|client|account|team|legal|api|service|server|database|page|errors?|metrics|numbers|slides|meeting|demo|feature|change|why|whether)s?\b|#\d|\w[-_]\w| [A-Z]{2}/;

/** "I'll push a fix" is work, and "I'll take the train" is not. */
export function soundsLikeWork(work: string): boolean {
  return isLasting(work) || WORK_THING.test(work);
}

/** "renewing" and "renewed" give "renew". A word that is no known verb gives nothing. */
export function baseForm(word: string): string | undefined {
  if (Object.hasOwn(IRREGULAR, word)) return IRREGULAR[word];
  const stem = word.replace(/(?:ing|ed)$/, "");
  return [word, stem, `${stem}e`, stem.slice(0, -1), stem.replace(/i$/, "y")].find(
    (form, index) => (index === 0 || stem !== word) && isVerb(form),
  );
}
