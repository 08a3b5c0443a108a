DROP INDEX "candidates_by_task";--> statement-breakpoint
ALTER TABLE "extractions" DROP CONSTRAINT "extractions_run_id_signal_id_revision_pk";--> statement-breakpoint
ALTER TABLE "rejects" ADD COLUMN "source" text;--> statement-breakpoint
ALTER TABLE "stages" ADD COLUMN "interruptions" integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE "tallies" ADD COLUMN "owner" text;--> statement-breakpoint
ALTER TABLE "tallies" ADD COLUMN "sources" text[];--> statement-breakpoint
ALTER TABLE "candidates" ADD COLUMN "likeness" text COLLATE "C";--> statement-breakpoint
ALTER TABLE "extractions" ADD COLUMN "part" integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE "extractions" ADD COLUMN "parts" integer DEFAULT 1 NOT NULL;--> statement-breakpoint
ALTER TABLE "signals" ADD COLUMN "sent_twice" boolean DEFAULT false NOT NULL;--> statement-breakpoint
CREATE INDEX "repeats_by_start" ON "candidates" USING btree ("task_id","likeness",(data ->> 'started'),"signal_id") WHERE likeness is not null;--> statement-breakpoint
CREATE INDEX "repeats_by_time" ON "candidates" USING btree ("task_id","likeness",(data ->> 'at'),"signal_id") WHERE likeness is not null;--> statement-breakpoint
CREATE INDEX "candidates_by_task" ON "candidates" USING btree ("task_id","likeness");--> statement-breakpoint
ALTER TABLE "extractions" ADD CONSTRAINT "extractions_run_id_signal_id_revision_part_pk" PRIMARY KEY("run_id","signal_id","revision","part");
