import { likelyNames } from "@muster/agents/directory";
import { after, approvalKey, DAY, HOUR, runKey } from "@muster/schema";
import { examSentence, NO_WORKER } from "@muster/schema/words";
import { loadExam } from "./model/exam.ts";
import type { Context } from "./runtime/context.ts";
import { asSystem } from "./runtime/system.ts";
import { loadTeam } from "./team.ts";
import { webhookWarnings } from "./webhooks/handlers.ts";

const GRANTS_SHOWN_FOR = 7 * DAY;
const APPROVALS_NAMED = 3;
const TASKS_READ = 200;

type Check = (context: Context) => Promise<string[]>;

const failedRuns: Check = async ({ store }) => {
  const runs = await store.health.firstFailedRuns();
  return runs.map(({ id, failed_agent }) => {
    const run = runKey(id);
    return `Run ${run} failed${failed_agent ? ` in ${failed_agent}` : ""}, and its signals wait. Resume it: muster runs retry ${run}`;
  });
};

const restartingRuns: Check = async ({ store }) =>
  (await store.runs.restarting()).map(
    (id) => `Run ${runKey(id)} keeps starting again, and its signals wait. The worker's log has the cause.`,
  );

const whyNoWorker = {
  absent: 'Start one: "muster up" on one machine, or "muster worker" for a team.',
  "without redis": "Redis is away or takes no writes, so check it.",
  "refused by postgres": "Postgres refuses to store results, so check that its disk has room.",
};

const noWorker: Check = async ({ store }) => {
  const state = await store.health.bestWorkerState();
  return state === "working" ? [] : [`${NO_WORKER} ${whyNoWorker[state]}`];
};

const stalledTriage: Check = async (context) =>
  (await asSystem(context).store.health.isTriageStalled(context.now))
    ? ["Signals have waited over a minute for triage. Check that Redis and a worker are running."]
    : [];

const setAside: Check = async ({ store }) => {
  const count = await store.health.rejectCount();
  return count ? [`${count} unreadable ${count === 1 ? "item is" : "items are"} set aside. See: muster rejects`] : [];
};

const grants: Check = async ({ store, now }) =>
  (await store.tokens.grantsSince(after(now, -GRANTS_SHOWN_FOR))).map(
    ({ at, actor, what }) =>
      `On ${at.slice(0, 10)}, ${actor} made a ${what} that acts as you and opens your private tasks. If you did not ask for it, have it revoked.`,
  );

/** A poller that no worker has taken up is as silent as one that fails. */
const silentSources: Check = async ({ store, now }) =>
  (await store.sources.failingOrUnpolled(after(now, -HOUR))).map(({ name, status }) => {
    const trouble = status === "failing" ? "is failing" : "is not being polled";
    return `The source ${name} ${trouble}, so its signals may be missing. See: muster source list`;
  });

/** An agent that waits for an answer looks like one that is at work. */
const pendingApprovals: Check = async ({ store, now }) => {
  const waiting = await store.approvals.othersPending(now, APPROVALS_NAMED + 1);
  const names = waiting.map(({ id }, place) => (place < APPROVALS_NAMED ? approvalKey(id) : "more")).join(", ");
  return names ? [`Waiting for a person's approval: ${names}. See: muster approval list --status pending`] : [];
};

/** A store begins with its founder's login name, which no source knows. Until they say who they are, their plan lacks their work. */
const unknownFounder: Check = async ({ store, actor }) => {
  const { members, directory } = await loadTeam({ store });
  const [founder] = members;
  if (founder?.name !== actor || founder.aliases.length) return [];
  const names = likelyNames(founder.name, await store.team.possibleAliases(TASKS_READ));
  if (!names[0]) return [];
  const command = directory(names[0]) ? "merge NAME --into me" : "add me --alias NAME";
  return [
    `Muster knows you only as ${actor}, and the most work is assigned to ${names.join(", ")}. To plan your own, take each name that is yours: muster member ${command}`,
  ];
};

const weakModel: Check = async (context) => {
  const [exam, name] = [await loadExam(context), context.runtime.settings.model?.names.standard];
  return name && exam?.passed === false ? [examSentence(name, exam)] : [];
};

function allOf(checks: Check[]): Check {
  return async (context) => (await Promise.all(checks.map((check) => check(context)))).flat();
}

/** Why signals that were acknowledged may be missing from the queue. These quote nobody. */
export const triageWarnings = allOf([noWorker, failedRuns, restartingRuns, stalledTriage]);

const checks = [
  grants,
  triageWarnings,
  setAside,
  silentSources,
  webhookWarnings,
  pendingApprovals,
  unknownFounder,
  weakModel,
];

/** Whatever is failing or waiting unnoticed. */
export const listWarnings = allOf(checks);
