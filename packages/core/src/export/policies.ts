import { currentApprovals } from "../approvals/find.ts";
import { withoutCredential } from "../sources/warnings.ts";
import { everyone, ofVisibleTasks, owned, type Policy, policiesOf, type Rule } from "./policy.ts";

const visibleApprovals: Rule = (context) =>
  context.sql`id in (select id from ${currentApprovals(context)} where ${owned(context, "approvals")})`;

const ownPlans: Rule = ({ sql, actor }) => sql`member = ${actor}`;

/** Every table is listed here once, after the tables that it refers to. */
export const policies: Policy[] = policiesOf({
  // The id names the store's queues and cookie, so a restored store keeps its own.
  team: { readers: [everyone], transient: ["id"], incidental: true },
  members: { readers: [everyone], incidental: true },
  tokens: "transient",

  tasks: {
    readers: [owned],
    backupOnly: ["subjects", "details"],
    secret: ["claim_token"],
    computed: (sql) => ({ key: sql`'MU-' || id` }),
  },
  links: { file: "task_links", readers: [ofVisibleTasks("task", "other")] },
  comments: { readers: [owned, ofVisibleTasks("task_id")] },
  merges: {
    readers: [ofVisibleTasks("survivor")],
    backupOnly: ["parts"],
    computed: (sql) => ({ parts: sql`parts::jsonb #- '{task,claim_token}' #- '{survivor,claim_token}'` }),
  },
  audits: { readers: [ofVisibleTasks("task_id")] },
  scores: { readers: [ofVisibleTasks("task_id")] },
  goals: { readers: [everyone] },
  task_goals: { readers: [ofVisibleTasks("task_id")] },
  approvals: { readers: [visibleApprovals] },
  signals: { readers: [owned], backupOnly: ["raw"] },
  candidates: { readers: [owned, ofVisibleTasks("task_id")] },
  events: { readers: [owned], incidental: true },
  plans: { readers: [ownPlans], incidental: true },

  similars: {},
  signal_keys: {},
  signal_terms: {},
  task_terms: {},
  calendars: {},
  captures: {},
  mutes: {},
  deeds: {},
  idempotency_keys: { incidental: true },

  runs: { incidental: true },
  stages: { incidental: true },
  tallies: { incidental: true },
  stale: { incidental: true },
  deliveries: {},
  extractions: {},
  rejects: {},
  reports: { readers: [owned, ofVisibleTasks("task_id")], backupOnly: ["inquiry"], secret: ["claim_token"] },

  sources: {
    secret: ["sealed_secret"],
    transient: ["lease", "leased_until"],
    computed: withoutCredential,
  },
  receipts: {},
  webhooks: { secret: ["target"], transient: ["lease", "leased_until"] },
  webhook_attempts: {},
  mornings: { incidental: true },

  decisions: { incidental: true },
  model_calls: { incidental: true },
  opinions: {},
  reviews: { transient: ["lease_until"], incidental: true },
  model_replies: "transient",
  model_breakers: "transient",
  model_slots: "transient",
});
