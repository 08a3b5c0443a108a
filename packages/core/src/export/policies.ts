import { approvals } from "@muster/schema/tables/approvals";
import { goals, taskGoals } from "@muster/schema/tables/goals";
import { idempotencyKeys } from "@muster/schema/tables/idempotency";
import { events } from "@muster/schema/tables/journal";
import {
  decisions,
  modelBreakers,
  modelCalls,
  modelReplies,
  modelSlots,
  opinions,
  reviews,
} from "@muster/schema/tables/models";
import { reports } from "@muster/schema/tables/reports";
import { deliveries, rejects, runs, stages, stale, tallies } from "@muster/schema/tables/runs";
import { signalTerms, taskTerms } from "@muster/schema/tables/search";
import { candidates, captures, extractions, mutes, signalKeys, signals } from "@muster/schema/tables/signals";
import { receipts, sources } from "@muster/schema/tables/sources";
import { audits, comments, links, merges, plans, scores, similars, tasks } from "@muster/schema/tables/tasks";
import { members, team, tokens } from "@muster/schema/tables/team";
import { deeds } from "@muster/schema/tables/undo";
import { mornings, webhookAttempts, webhooks } from "@muster/schema/tables/webhooks";
import { currentApprovals } from "../approvals/find.ts";
import { withoutCredential } from "../sources/warnings.ts";
import { everyone, ofVisibleTasks, owned, type Policy, policy, type Rule } from "./policy.ts";

const visibleApprovals: Rule = (context) =>
  context.sql`id in (select id from ${currentApprovals(context)} where ${owned(context, "approvals")})`;

const ownPlans: Rule = ({ sql, actor }) => sql`member = ${actor}`;

/** Every table is listed here once, after the tables that it refers to. */
export const policies: Policy[] = [
  // The id names the store's queues and cookie, so a restored store keeps its own.
  policy(team, { readers: [everyone], transient: ["id"], incidental: true }),
  policy(members, { readers: [everyone], incidental: true }),
  policy(tokens, "transient"),

  policy(tasks, {
    readers: [owned],
    backupOnly: ["subjects"],
    secret: ["claim_token"],
    computed: (sql) => ({ key: sql`'MU-' || id` }),
  }),
  policy(links, { file: "task_links", readers: [ofVisibleTasks("task", "other")] }),
  policy(comments, { readers: [owned, ofVisibleTasks("task_id")] }),
  policy(merges, {
    readers: [ofVisibleTasks("survivor")],
    backupOnly: ["parts"],
    computed: (sql) => ({ parts: sql`parts::jsonb #- '{task,claim_token}' #- '{survivor,claim_token}'` }),
  }),
  policy(audits, { readers: [ofVisibleTasks("task_id")] }),
  policy(scores, { readers: [ofVisibleTasks("task_id")] }),
  policy(goals, { readers: [everyone] }),
  policy(taskGoals, { readers: [ofVisibleTasks("task_id")] }),
  policy(approvals, { readers: [visibleApprovals] }),
  policy(signals, { readers: [owned], backupOnly: ["raw"] }),
  policy(candidates, { readers: [owned, ofVisibleTasks("task_id")] }),
  policy(events, { readers: [owned], incidental: true }),
  policy(plans, { readers: [ownPlans], incidental: true }),

  policy(similars, {}),
  policy(signalKeys, {}),
  policy(signalTerms, {}),
  policy(taskTerms, {}),
  policy(captures, {}),
  policy(mutes, {}),
  policy(deeds, {}),
  policy(idempotencyKeys, { incidental: true }),

  policy(runs, { incidental: true }),
  policy(stages, { incidental: true }),
  policy(tallies, { incidental: true }),
  policy(stale, { incidental: true }),
  policy(deliveries, {}),
  policy(extractions, {}),
  policy(rejects, {}),
  policy(reports, { readers: [owned, ofVisibleTasks("task_id")], backupOnly: ["inquiry"], secret: ["claim_token"] }),

  policy(sources, {
    secret: ["sealed_secret"],
    transient: ["lease", "leased_until"],
    computed: withoutCredential,
  }),
  policy(receipts, {}),
  policy(webhooks, { secret: ["target"], transient: ["lease", "leased_until"] }),
  policy(webhookAttempts, {}),
  policy(mornings, { incidental: true }),

  policy(decisions, { incidental: true }),
  policy(modelCalls, { incidental: true }),
  policy(opinions, {}),
  policy(reviews, { transient: ["lease_until"], incidental: true }),
  policy(modelReplies, "transient"),
  policy(modelBreakers, "transient"),
  policy(modelSlots, "transient"),
];
