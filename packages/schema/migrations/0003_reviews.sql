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
ALTER TABLE "signals" ADD COLUMN "mentions" json;--> statement-breakpoint
ALTER TABLE "scores" ADD COLUMN "scored_by" text DEFAULT 'rules' NOT NULL;--> statement-breakpoint
ALTER TABLE "reviews" ADD CONSTRAINT "reviews_run_id_runs_id_fk" FOREIGN KEY ("run_id") REFERENCES "public"."runs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "reports" ADD CONSTRAINT "reports_id_runs_id_fk" FOREIGN KEY ("id") REFERENCES "public"."runs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "reports_by_owner" ON "reports" USING btree ("owner","id");--> statement-breakpoint
CREATE INDEX "reports_under_claim" ON "reports" USING btree ("id") WHERE claim_token is not null;