DROP INDEX "deliveries_by_run";--> statement-breakpoint
ALTER TABLE "deliveries" ADD COLUMN "alerting" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "tasks" ADD COLUMN "details" smallint[];--> statement-breakpoint
CREATE INDEX "tasks_ready" ON "tasks" USING btree ("assignee","tier","id","start_at","owner") WHERE closed_at is null and status = 'todo' and not probably_done and offered_to is not null;--> statement-breakpoint
CREATE INDEX "deliveries_by_run" ON "deliveries" USING btree ("run_id","alerting" DESC NULLS FIRST,"id");