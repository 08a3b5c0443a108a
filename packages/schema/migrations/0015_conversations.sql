ALTER TABLE "extractions" DROP CONSTRAINT "extractions_run_id_signal_id_revision_part_pk";--> statement-breakpoint
ALTER TABLE "extractions" ADD COLUMN "read_at" bigint DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE "extractions" ADD CONSTRAINT "extractions_key" PRIMARY KEY("run_id","signal_id","revision","read_at","part");--> statement-breakpoint
CREATE INDEX "talk_by_thread" ON "signals" USING btree (md5(source || ' ' || coalesce(fields ->> 'thread', source_id)),"at") WHERE kind in ('message', 'email', 'note') and fields ->> 'capture' is null;--> statement-breakpoint
CREATE INDEX "talk_by_channel" ON "signals" USING btree (md5(source || ' ' || coalesce(case source when 'slack' then substring(source_id from '^.*/') end, '')),"at") WHERE kind = 'message' and fields ->> 'capture' is null and coalesce(fields ->> 'thread', source_id) = source_id;--> statement-breakpoint
CREATE INDEX "hidden_tasks_by_heard" ON "tasks" USING btree ("heard_at") WHERE hidden;
