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
CREATE TABLE "events" (
	"id" bigserial NOT NULL,
	"position" bigint,
	"type" text NOT NULL,
	"at" timestamptz NOT NULL,
	"actor" text,
	"interface" text NOT NULL,
	"task_id" integer,
	"owner" text,
	"data" json NOT NULL
);
--> statement-breakpoint
CREATE TABLE "decisions" (
	"id" bigserial PRIMARY KEY NOT NULL,
	"at" timestamptz NOT NULL,
	"run" text COLLATE "C",
	"agent" text NOT NULL,
	"owner" text,
	"task_ids" integer[] NOT NULL,
	"signal_ids" bigint[] NOT NULL,
	"made_by" text NOT NULL,
	"model" text,
	"input" json,
	"output" json,
	"reasons" json NOT NULL,
	"confidence" double precision,
	"tokens" integer NOT NULL,
	"ms" integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE "model_breakers" (
	"model" text PRIMARY KEY NOT NULL,
	"failures" integer NOT NULL,
	"cause" text NOT NULL,
	"open_until" timestamptz
);
--> statement-breakpoint
CREATE TABLE "model_calls" (
	"id" bigserial PRIMARY KEY NOT NULL,
	"at" timestamptz NOT NULL,
	"run" text COLLATE "C",
	"agent" text NOT NULL,
	"prompt" text NOT NULL,
	"prompt_version" integer NOT NULL,
	"model" text NOT NULL,
	"outcome" text NOT NULL,
	"cause" text,
	"attempts" integer NOT NULL,
	"tokens" integer NOT NULL,
	"ms" integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE "model_replies" (
	"id" bigserial PRIMARY KEY NOT NULL,
	"key" text COLLATE "C" NOT NULL,
	"reply" json NOT NULL,
	"cut_off" boolean NOT NULL,
	CONSTRAINT "model_replies_key_unique" UNIQUE("key")
);
--> statement-breakpoint
CREATE TABLE "model_slots" (
	"id" bigserial PRIMARY KEY NOT NULL,
	"lease_until" timestamptz NOT NULL
);
--> statement-breakpoint
CREATE TABLE "opinions" (
	"agent" text NOT NULL,
	"subject" text COLLATE "C" NOT NULL,
	"input" text NOT NULL,
	"opinion" json,
	CONSTRAINT "opinions_agent_subject_pk" PRIMARY KEY("agent","subject")
);
--> statement-breakpoint
CREATE TABLE "reviews" (
	"run_id" integer PRIMARY KEY NOT NULL,
	"task_ids" integer[] NOT NULL,
	"steps_done" integer DEFAULT 0 NOT NULL,
	"attempts" integer DEFAULT 0 NOT NULL,
	"lease_until" timestamptz
);
--> statement-breakpoint
CREATE TABLE "reports" (
	"id" integer PRIMARY KEY NOT NULL,
	"owner" text,
	"question" text NOT NULL,
	"audience" text NOT NULL,
	"inquiry" json,
	"result" json,
	"tokens" integer DEFAULT 0 NOT NULL,
	"task_ids" integer[] DEFAULT '{}' NOT NULL,
	"signal_ids" bigint[] DEFAULT '{}' NOT NULL,
	"task_id" integer,
	"claim_token" text,
	"comment_id" integer
);
--> statement-breakpoint
CREATE TABLE "deliveries" (
	"id" bigserial PRIMARY KEY NOT NULL,
	"run_id" integer,
	"chunk" integer,
	"name" text NOT NULL,
	"line" integer,
	"bytes" "bytea" NOT NULL,
	"hints" json,
	"added_by" text,
	"shared" boolean NOT NULL,
	"received_at" timestamptz NOT NULL
);
--> statement-breakpoint
CREATE TABLE "rejects" (
	"id" serial PRIMARY KEY NOT NULL,
	"run_id" integer NOT NULL,
	"file" text NOT NULL,
	"line" integer,
	"cause" text NOT NULL,
	"raw" "bytea" NOT NULL,
	"owner" text,
	"hints" json,
	"added_by" text,
	"shared" boolean NOT NULL,
	"received_at" timestamptz NOT NULL
);
--> statement-breakpoint
CREATE TABLE "runs" (
	"id" serial PRIMARY KEY NOT NULL,
	"mode" text NOT NULL,
	"status" text DEFAULT 'queued' NOT NULL,
	"chunks" integer NOT NULL,
	"bulk" boolean NOT NULL,
	"generation" integer DEFAULT 0 NOT NULL,
	"lost_trees" integer DEFAULT 0 NOT NULL,
	"requested_by" text,
	"since" timestamptz,
	"failed_agent" text,
	"error" text,
	"created_at" timestamptz NOT NULL,
	"enqueued_at" timestamptz,
	"finished_at" timestamptz
);
--> statement-breakpoint
CREATE TABLE "stages" (
	"run_id" integer NOT NULL,
	"agent" text NOT NULL,
	"chunk" integer NOT NULL,
	"done" boolean NOT NULL,
	"attempts" integer NOT NULL,
	"ms" integer NOT NULL,
	CONSTRAINT "stages_run_id_agent_chunk_pk" PRIMARY KEY("run_id","agent","chunk")
);
--> statement-breakpoint
CREATE TABLE "stale" (
	"run_id" integer,
	"task_ids" integer[] NOT NULL
);
--> statement-breakpoint
CREATE TABLE "tallies" (
	"run_id" integer NOT NULL,
	"agent" text NOT NULL,
	"counts" json NOT NULL,
	"warnings" json NOT NULL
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
CREATE TABLE "candidates" (
	"signal_id" bigint NOT NULL,
	"slot" text COLLATE "C" NOT NULL,
	"task_id" integer,
	"owner" text,
	"hidden" boolean NOT NULL,
	"data" json NOT NULL,
	CONSTRAINT "candidates_signal_id_slot_pk" PRIMARY KEY("signal_id","slot")
);
--> statement-breakpoint
CREATE TABLE "captures" (
	"member" text NOT NULL,
	"client_key" text NOT NULL,
	"text_hash" text NOT NULL,
	"source" text NOT NULL,
	"source_id" text NOT NULL,
	"severity" integer NOT NULL,
	"occurrences" integer NOT NULL,
	CONSTRAINT "captures_member_client_key_text_hash_pk" PRIMARY KEY("member","client_key","text_hash")
);
--> statement-breakpoint
CREATE TABLE "extractions" (
	"run_id" integer NOT NULL,
	"signal_id" bigint NOT NULL,
	"revision" integer NOT NULL,
	"candidates" json NOT NULL,
	CONSTRAINT "extractions_run_id_signal_id_revision_pk" PRIMARY KEY("run_id","signal_id","revision")
);
--> statement-breakpoint
CREATE TABLE "mutes" (
	"key" text PRIMARY KEY NOT NULL,
	"alert" text NOT NULL,
	"until" timestamptz NOT NULL
);
--> statement-breakpoint
CREATE TABLE "signal_keys" (
	"key" text COLLATE "C" NOT NULL,
	"signal_id" bigint NOT NULL,
	CONSTRAINT "signal_keys_key_signal_id_pk" PRIMARY KEY("key","signal_id")
);
--> statement-breakpoint
CREATE TABLE "signals" (
	"id" bigserial PRIMARY KEY NOT NULL,
	"source" text COLLATE "C" NOT NULL,
	"source_id" text COLLATE "C" NOT NULL,
	"owner" text COLLATE "C",
	"kind" text NOT NULL,
	"title" text NOT NULL,
	"body" text NOT NULL,
	"at" timestamptz NOT NULL,
	"state" text NOT NULL,
	"fields" json NOT NULL,
	"raw" "bytea",
	"hash" text NOT NULL,
	"started" timestamptz NOT NULL,
	"revision" integer NOT NULL,
	"last_end" timestamptz,
	"added_by" text,
	"received_at" timestamptz NOT NULL,
	"mentions" json,
	"run_id" integer,
	"chunk" integer,
	CONSTRAINT "signals_identity" UNIQUE NULLS NOT DISTINCT("source","source_id","owner")
);
--> statement-breakpoint
CREATE TABLE "receipts" (
	"digest" text COLLATE "C" PRIMARY KEY NOT NULL,
	"received_at" timestamptz NOT NULL
);
--> statement-breakpoint
CREATE TABLE "sources" (
	"id" serial PRIMARY KEY NOT NULL,
	"name" text NOT NULL,
	"type" text NOT NULL,
	"settings" json NOT NULL,
	"sealed_secret" text,
	"member" text NOT NULL,
	"shared" boolean NOT NULL,
	"every_seconds" integer,
	"cursor" json,
	"imported" boolean DEFAULT false NOT NULL,
	"next_poll_at" timestamptz,
	"lease" uuid,
	"leased_until" timestamptz,
	"status" text DEFAULT 'new' NOT NULL,
	"failures" integer DEFAULT 0 NOT NULL,
	"refused" integer DEFAULT 0 NOT NULL,
	"last_success_at" timestamptz,
	"last_error" text,
	"last_error_at" timestamptz,
	CONSTRAINT "sources_name_unique" UNIQUE("name")
);
--> statement-breakpoint
CREATE TABLE "audits" (
	"task_id" integer PRIMARY KEY NOT NULL,
	"audit" json NOT NULL
);
--> statement-breakpoint
CREATE TABLE "comments" (
	"id" serial PRIMARY KEY NOT NULL,
	"task_id" integer NOT NULL,
	"author" text,
	"owner" text,
	"text" text NOT NULL,
	"at" timestamptz NOT NULL
);
--> statement-breakpoint
CREATE TABLE "links" (
	"task" integer NOT NULL,
	"other" integer NOT NULL,
	"kind" text NOT NULL,
	CONSTRAINT "links_task_kind_other_pk" PRIMARY KEY("task","kind","other")
);
--> statement-breakpoint
CREATE TABLE "merges" (
	"id" integer PRIMARY KEY NOT NULL,
	"survivor" integer NOT NULL,
	"merged_into" integer NOT NULL,
	"parts" json NOT NULL
);
--> statement-breakpoint
CREATE TABLE "plans" (
	"member" text NOT NULL,
	"date" text NOT NULL,
	"plan" json NOT NULL,
	CONSTRAINT "plans_member_date_pk" PRIMARY KEY("member","date")
);
--> statement-breakpoint
CREATE TABLE "scores" (
	"task_id" integer PRIMARY KEY NOT NULL,
	"reasons" json NOT NULL,
	"factors" json NOT NULL,
	"scored_by" text DEFAULT 'rules' NOT NULL,
	"changes_at" timestamptz
);
--> statement-breakpoint
CREATE TABLE "similars" (
	"task_id" integer PRIMARY KEY NOT NULL,
	"items" json NOT NULL
);
--> statement-breakpoint
CREATE TABLE "tasks" (
	"id" integer PRIMARY KEY NOT NULL,
	"version" integer NOT NULL,
	"owner" text,
	"score" double precision NOT NULL,
	"created_at" timestamptz NOT NULL,
	"closed_at" timestamptz,
	"overrides" json NOT NULL,
	"touched_at" timestamptz,
	"start_at" timestamptz,
	"created_by" text,
	"parent" integer,
	"skills" text[] DEFAULT '{}' NOT NULL,
	"holder" text,
	"claim_token" text,
	"claimed_at" timestamptz,
	"lease_until" timestamptz,
	"ousted" text[] DEFAULT '{}' NOT NULL,
	"failures" integer NOT NULL,
	"title" text NOT NULL,
	"description" text,
	"lead_signal" bigint NOT NULL,
	"tracker" text,
	"subjects" smallint[],
	"status" text NOT NULL,
	"kind" text NOT NULL,
	"type" text NOT NULL,
	"urgency" text NOT NULL,
	"assignee" text,
	"due" text,
	"estimate_minutes" integer,
	"labels" text[] NOT NULL,
	"hidden" boolean NOT NULL,
	"confidence" double precision NOT NULL,
	"tier" smallint NOT NULL,
	"waiting_on" text,
	"probably_done" boolean NOT NULL,
	"notice" text,
	"opened_at" timestamptz NOT NULL,
	"heard_at" timestamptz NOT NULL,
	"changes_at" timestamptz,
	"offered_to" text
);
--> statement-breakpoint
CREATE TABLE "members" (
	"name" text PRIMARY KEY NOT NULL,
	"position" serial NOT NULL,
	"kind" text NOT NULL,
	"aliases" text[] NOT NULL,
	"manager" text,
	"zone" text,
	"hours" json,
	"skills" text[] NOT NULL,
	"tools" text[] NOT NULL,
	"mcp_servers" text[] NOT NULL
);
--> statement-breakpoint
CREATE TABLE "team" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"settings" json NOT NULL,
	"last_task_id" integer DEFAULT 0 NOT NULL
);
--> statement-breakpoint
CREATE TABLE "tokens" (
	"id" serial PRIMARY KEY NOT NULL,
	"name" text NOT NULL,
	"member" text NOT NULL,
	"scope" text NOT NULL,
	"use" text NOT NULL,
	"hash" text NOT NULL,
	"created_at" timestamptz NOT NULL,
	"expires_at" timestamptz,
	"revoked_at" timestamptz,
	CONSTRAINT "tokens_hash_unique" UNIQUE("hash")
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
CREATE TABLE "mornings" (
	"member" text PRIMARY KEY NOT NULL,
	"date" text NOT NULL
);
--> statement-breakpoint
CREATE TABLE "webhook_attempts" (
	"id" bigserial PRIMARY KEY NOT NULL,
	"webhook" text NOT NULL,
	"position" bigint NOT NULL,
	"type" text NOT NULL,
	"at" timestamptz NOT NULL,
	"status" integer,
	"error" text,
	"ms" integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE "webhooks" (
	"name" text PRIMARY KEY NOT NULL,
	"format" text NOT NULL,
	"host" text NOT NULL,
	"target" text,
	"types" text[] NOT NULL,
	"position" bigint NOT NULL,
	"failures" integer DEFAULT 0 NOT NULL,
	"error" text,
	"retry_at" timestamptz,
	"paused" boolean DEFAULT false NOT NULL,
	"lease" uuid,
	"leased_until" timestamptz,
	"created_at" timestamptz NOT NULL
);
--> statement-breakpoint
ALTER TABLE "reviews" ADD CONSTRAINT "reviews_run_id_runs_id_fk" FOREIGN KEY ("run_id") REFERENCES "public"."runs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "reports" ADD CONSTRAINT "reports_id_runs_id_fk" FOREIGN KEY ("id") REFERENCES "public"."runs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "stages" ADD CONSTRAINT "stages_run_id_runs_id_fk" FOREIGN KEY ("run_id") REFERENCES "public"."runs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "stale" ADD CONSTRAINT "stale_run_id_runs_id_fk" FOREIGN KEY ("run_id") REFERENCES "public"."runs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "tallies" ADD CONSTRAINT "tallies_run_id_runs_id_fk" FOREIGN KEY ("run_id") REFERENCES "public"."runs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "sources" ADD CONSTRAINT "sources_member_members_name_fk" FOREIGN KEY ("member") REFERENCES "public"."members"("name") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "tokens" ADD CONSTRAINT "tokens_member_members_name_fk" FOREIGN KEY ("member") REFERENCES "public"."members"("name") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "webhook_attempts" ADD CONSTRAINT "webhook_attempts_webhook_webhooks_name_fk" FOREIGN KEY ("webhook") REFERENCES "public"."webhooks"("name") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE UNIQUE INDEX "approvals_pending" ON "approvals" USING btree ("requester","payload_hash") WHERE status = 'pending';--> statement-breakpoint
CREATE INDEX "approvals_by_expiry" ON "approvals" USING btree ("expires_at") WHERE status in ('pending', 'approved') and consumed_at is null;--> statement-breakpoint
CREATE INDEX "task_goals_by_goal" ON "task_goals" USING btree ("goal_id");--> statement-breakpoint
CREATE INDEX "idempotency_keys_by_age" ON "idempotency_keys" USING btree ("at");--> statement-breakpoint
CREATE UNIQUE INDEX "events_by_position" ON "events" USING btree ("position") WHERE position is not null;--> statement-breakpoint
CREATE INDEX "events_unnumbered" ON "events" USING btree ("id") WHERE position is null;--> statement-breakpoint
CREATE INDEX "events_by_task" ON "events" USING btree ("task_id","id") WHERE task_id is not null;--> statement-breakpoint
CREATE INDEX "events_granting_access" ON "events" USING btree ("owner","id") WHERE type = 'access.granted';--> statement-breakpoint
CREATE INDEX "decisions_by_time" ON "decisions" USING btree ("at");--> statement-breakpoint
CREATE INDEX "decisions_by_run" ON "decisions" USING btree ("run");--> statement-breakpoint
CREATE INDEX "decisions_by_task" ON "decisions" USING gin ("task_ids");--> statement-breakpoint
CREATE INDEX "model_calls_by_time" ON "model_calls" USING btree ("at");--> statement-breakpoint
CREATE INDEX "model_calls_by_run" ON "model_calls" USING btree ("run");--> statement-breakpoint
CREATE INDEX "reports_by_owner" ON "reports" USING btree ("owner","id");--> statement-breakpoint
CREATE INDEX "reports_under_claim" ON "reports" USING btree ("id") WHERE claim_token is not null;--> statement-breakpoint
CREATE INDEX "deliveries_by_run" ON "deliveries" USING btree ("run_id","id");--> statement-breakpoint
CREATE INDEX "rejects_by_run" ON "rejects" USING btree ("run_id");--> statement-breakpoint
CREATE INDEX "runs_unfinished" ON "runs" USING btree ("id") WHERE status <> 'completed';--> statement-breakpoint
CREATE INDEX "stale_by_run" ON "stale" USING btree ("run_id");--> statement-breakpoint
CREATE INDEX "tallies_by_run" ON "tallies" USING btree ("run_id");--> statement-breakpoint
CREATE INDEX "signals_by_term" ON "signal_terms" USING gin ("terms") WITH (gin_pending_list_limit=1024);--> statement-breakpoint
CREATE INDEX "tasks_by_term" ON "task_terms" USING gin ("terms") WITH (gin_pending_list_limit=1024);--> statement-breakpoint
CREATE INDEX "candidates_by_task" ON "candidates" USING btree ("task_id");--> statement-breakpoint
CREATE INDEX "signals_by_run" ON "signals" USING btree ("run_id","chunk");--> statement-breakpoint
CREATE INDEX "signals_by_owner" ON "signals" USING btree ("owner") WHERE owner is not null;--> statement-breakpoint
CREATE INDEX "signals_calendar" ON "signals" USING btree ("last_end") WHERE kind = 'event';--> statement-breakpoint
CREATE INDEX "comments_by_task" ON "comments" USING btree ("task_id");--> statement-breakpoint
CREATE INDEX "links_by_other" ON "links" USING btree ("other","kind");--> statement-breakpoint
CREATE INDEX "merges_by_survivor" ON "merges" USING btree ("survivor");--> statement-breakpoint
CREATE INDEX "scores_by_change" ON "scores" USING btree ("changes_at") WHERE changes_at is not null;--> statement-breakpoint
CREATE INDEX "similars_likely" ON "similars" USING btree ("task_id") WHERE items::text like '%"likely":true%';--> statement-breakpoint
CREATE INDEX "tasks_by_rank" ON "tasks" USING btree ("tier",(-score),"opened_at","id");--> statement-breakpoint
CREATE INDEX "tasks_by_assignee" ON "tasks" USING btree ("assignee","tier",(-score),"opened_at","id") WHERE closed_at is null;--> statement-breakpoint
CREATE INDEX "tasks_by_heard" ON "tasks" USING btree ("heard_at");--> statement-breakpoint
CREATE INDEX "tasks_by_closed" ON "tasks" USING btree ("closed_at") WHERE closed_at is not null;--> statement-breakpoint
CREATE INDEX "tasks_by_due" ON "tasks" USING btree ("due") WHERE due is not null and closed_at is null;--> statement-breakpoint
CREATE INDEX "tasks_by_start" ON "tasks" USING btree ("start_at") WHERE start_at is not null and closed_at is null;--> statement-breakpoint
CREATE INDEX "tasks_by_creation" ON "tasks" USING btree ("created_at","owner");--> statement-breakpoint
CREATE INDEX "tasks_by_change" ON "tasks" USING btree ("changes_at") WHERE changes_at is not null;--> statement-breakpoint
CREATE INDEX "tasks_on_offer" ON "tasks" USING btree ("offered_to","tier",(-score),"opened_at","id") WHERE offered_to is not null;--> statement-breakpoint
CREATE INDEX "tasks_by_lease" ON "tasks" USING btree ("lease_until") WHERE lease_until is not null;--> statement-breakpoint
CREATE INDEX "tasks_by_parent" ON "tasks" USING btree ("parent") WHERE parent is not null;--> statement-breakpoint
CREATE INDEX "tasks_in_doubt" ON "tasks" USING btree ("id") WHERE closed_at is null and (status = 'triage' or probably_done or failures > 0);--> statement-breakpoint
CREATE INDEX "tasks_under_way" ON "tasks" USING btree ("id") WHERE status = 'in_progress';--> statement-breakpoint
CREATE INDEX "deeds_by_actor" ON "deeds" USING btree ("actor","at");--> statement-breakpoint
CREATE INDEX "deeds_by_task" ON "deeds" USING btree ("task_id");--> statement-breakpoint
CREATE INDEX "webhook_attempts_by_webhook" ON "webhook_attempts" USING btree ("webhook","id");