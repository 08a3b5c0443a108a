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
ALTER TABLE "sources" ADD CONSTRAINT "sources_member_members_name_fk" FOREIGN KEY ("member") REFERENCES "public"."members"("name") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "webhook_attempts" ADD CONSTRAINT "webhook_attempts_webhook_webhooks_name_fk" FOREIGN KEY ("webhook") REFERENCES "public"."webhooks"("name") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "decisions_by_time" ON "decisions" USING btree ("at");--> statement-breakpoint
CREATE INDEX "decisions_by_run" ON "decisions" USING btree ("run");--> statement-breakpoint
CREATE INDEX "decisions_by_task" ON "decisions" USING gin ("task_ids");--> statement-breakpoint
CREATE INDEX "model_calls_by_time" ON "model_calls" USING btree ("at");--> statement-breakpoint
CREATE INDEX "model_calls_by_run" ON "model_calls" USING btree ("run");--> statement-breakpoint
CREATE INDEX "webhook_attempts_by_webhook" ON "webhook_attempts" USING btree ("webhook","id");