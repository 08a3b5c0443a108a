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
	"run_id" integer,
	"chunk" integer,
	CONSTRAINT "signals_identity" UNIQUE NULLS NOT DISTINCT("source","source_id","owner")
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
	"holder" text,
	"failures" integer NOT NULL,
	"title" text NOT NULL,
	"description" text,
	"lead_signal" bigint NOT NULL,
	"tracker" text,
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
	"changes_at" timestamptz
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
ALTER TABLE "stages" ADD CONSTRAINT "stages_run_id_runs_id_fk" FOREIGN KEY ("run_id") REFERENCES "public"."runs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "stale" ADD CONSTRAINT "stale_run_id_runs_id_fk" FOREIGN KEY ("run_id") REFERENCES "public"."runs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "tallies" ADD CONSTRAINT "tallies_run_id_runs_id_fk" FOREIGN KEY ("run_id") REFERENCES "public"."runs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "tokens" ADD CONSTRAINT "tokens_member_members_name_fk" FOREIGN KEY ("member") REFERENCES "public"."members"("name") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
CREATE UNIQUE INDEX "events_by_position" ON "events" USING btree ("position") WHERE position is not null;--> statement-breakpoint
CREATE INDEX "events_unnumbered" ON "events" USING btree ("id") WHERE position is null;--> statement-breakpoint
CREATE INDEX "events_by_task" ON "events" USING btree ("task_id","id") WHERE task_id is not null;--> statement-breakpoint
CREATE INDEX "deliveries_by_run" ON "deliveries" USING btree ("run_id","id");--> statement-breakpoint
CREATE INDEX "rejects_by_run" ON "rejects" USING btree ("run_id");--> statement-breakpoint
CREATE INDEX "runs_unfinished" ON "runs" USING btree ("id") WHERE status <> 'completed';--> statement-breakpoint
CREATE INDEX "stale_by_run" ON "stale" USING btree ("run_id");--> statement-breakpoint
CREATE INDEX "tallies_by_run" ON "tallies" USING btree ("run_id");--> statement-breakpoint
CREATE INDEX "candidates_by_task" ON "candidates" USING btree ("task_id");--> statement-breakpoint
CREATE INDEX "signals_by_run" ON "signals" USING btree ("run_id","chunk");--> statement-breakpoint
CREATE INDEX "signals_calendar" ON "signals" USING btree ("last_end") WHERE kind = 'event';--> statement-breakpoint
CREATE INDEX "comments_by_task" ON "comments" USING btree ("task_id");--> statement-breakpoint
CREATE INDEX "links_by_other" ON "links" USING btree ("other","kind");--> statement-breakpoint
CREATE INDEX "merges_by_survivor" ON "merges" USING btree ("survivor");--> statement-breakpoint
CREATE INDEX "scores_by_change" ON "scores" USING btree ("changes_at") WHERE changes_at is not null;--> statement-breakpoint
CREATE INDEX "tasks_by_rank" ON "tasks" USING btree ("tier",(-score),"opened_at","id");--> statement-breakpoint
CREATE INDEX "tasks_by_assignee" ON "tasks" USING btree ("assignee","tier",(-score),"opened_at","id") WHERE closed_at is null;--> statement-breakpoint
CREATE INDEX "tasks_by_heard" ON "tasks" USING btree ("heard_at");--> statement-breakpoint
CREATE INDEX "tasks_by_closed" ON "tasks" USING btree ("closed_at") WHERE closed_at is not null;--> statement-breakpoint
CREATE INDEX "tasks_by_due" ON "tasks" USING btree ("due") WHERE due is not null and closed_at is null;--> statement-breakpoint
CREATE INDEX "tasks_by_change" ON "tasks" USING btree ("changes_at") WHERE changes_at is not null;--> statement-breakpoint
CREATE INDEX "tasks_under_way" ON "tasks" USING btree ("id") WHERE status = 'in_progress';