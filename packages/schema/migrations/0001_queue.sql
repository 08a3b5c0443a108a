CREATE TABLE "approvals" (
	"id" serial PRIMARY KEY NOT NULL,
	"kind" text NOT NULL,
	"title" text NOT NULL,
	"status" text NOT NULL,
	"task_id" integer,
	"requester" text NOT NULL,
	"payload" text NOT NULL,
	"payload_hash" text COLLATE "C" NOT NULL,
	"created_at" timestamptz NOT NULL,
	"expires_at" timestamptz,
	"decided_by" text,
	"decided_at" timestamptz,
	"note" text,
	"consumed_at" timestamptz
);
--> statement-breakpoint
CREATE TABLE "goals" (
	"id" serial PRIMARY KEY NOT NULL,
	"title" text NOT NULL,
	"why" text NOT NULL,
	"status" text NOT NULL,
	"parent" integer
);
--> statement-breakpoint
CREATE TABLE "task_goals" (
	"task_id" integer PRIMARY KEY NOT NULL,
	"goal_id" integer
);
--> statement-breakpoint
CREATE TABLE "idempotency_keys" (
	"member" text NOT NULL,
	"key" text COLLATE "C" NOT NULL,
	"fingerprint" text NOT NULL,
	"answer" text,
	"at" timestamptz NOT NULL,
	CONSTRAINT "idempotency_keys_member_key_pk" PRIMARY KEY("member","key")
);
--> statement-breakpoint
CREATE TABLE "signal_terms" (
	"id" bigint PRIMARY KEY NOT NULL,
	"terms" "tsvector" NOT NULL
);
--> statement-breakpoint
CREATE TABLE "task_terms" (
	"id" integer PRIMARY KEY NOT NULL,
	"terms" "tsvector" NOT NULL
);
--> statement-breakpoint
CREATE TABLE "deeds" (
	"id" bigserial PRIMARY KEY NOT NULL,
	"actor" text NOT NULL,
	"at" timestamptz NOT NULL,
	"step" bigint NOT NULL,
	"task_id" integer NOT NULL,
	"deed" json NOT NULL
);
--> statement-breakpoint
ALTER TABLE "mutes" ADD COLUMN "alert" text NOT NULL;--> statement-breakpoint
ALTER TABLE "tasks" ADD COLUMN "created_by" text;--> statement-breakpoint
ALTER TABLE "tasks" ADD COLUMN "parent" integer;--> statement-breakpoint
ALTER TABLE "tasks" ADD COLUMN "skills" text[] DEFAULT '{}' NOT NULL;--> statement-breakpoint
ALTER TABLE "tasks" ADD COLUMN "claim_token" text;--> statement-breakpoint
ALTER TABLE "tasks" ADD COLUMN "claimed_at" timestamptz;--> statement-breakpoint
ALTER TABLE "tasks" ADD COLUMN "lease_until" timestamptz;--> statement-breakpoint
ALTER TABLE "tasks" ADD COLUMN "ousted" text[] DEFAULT '{}' NOT NULL;--> statement-breakpoint
ALTER TABLE "tasks" ADD COLUMN "offered_to" text;--> statement-breakpoint
CREATE UNIQUE INDEX "approvals_pending" ON "approvals" USING btree ("requester","payload_hash") WHERE status = 'pending';--> statement-breakpoint
CREATE INDEX "approvals_by_expiry" ON "approvals" USING btree ("expires_at") WHERE status in ('pending', 'approved') and consumed_at is null;--> statement-breakpoint
CREATE INDEX "task_goals_by_goal" ON "task_goals" USING btree ("goal_id");--> statement-breakpoint
CREATE INDEX "idempotency_keys_by_age" ON "idempotency_keys" USING btree ("at");--> statement-breakpoint
CREATE INDEX "signals_by_term" ON "signal_terms" USING gin ("terms") WITH (gin_pending_list_limit=1024);--> statement-breakpoint
CREATE INDEX "tasks_by_term" ON "task_terms" USING gin ("terms") WITH (gin_pending_list_limit=1024);--> statement-breakpoint
CREATE INDEX "deeds_by_actor" ON "deeds" USING btree ("actor","id");--> statement-breakpoint
CREATE INDEX "deeds_by_task" ON "deeds" USING btree ("task_id");--> statement-breakpoint
CREATE INDEX "similars_likely" ON "similars" USING btree ("task_id") WHERE items::text like '%"likely":true%';--> statement-breakpoint
CREATE INDEX "tasks_on_offer" ON "tasks" USING btree ("offered_to","tier",(-score),"opened_at","id") WHERE offered_to is not null;--> statement-breakpoint
CREATE INDEX "tasks_by_lease" ON "tasks" USING btree ("lease_until") WHERE lease_until is not null;--> statement-breakpoint
CREATE INDEX "tasks_by_parent" ON "tasks" USING btree ("parent") WHERE parent is not null;--> statement-breakpoint
CREATE INDEX "tasks_in_doubt" ON "tasks" USING btree ("id") WHERE closed_at is null and (status = 'triage' or probably_done or failures > 0);