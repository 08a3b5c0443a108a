-- An older store may hold rows whose task, signal or goal is gone. A function, since a restore calls it too.
CREATE FUNCTION clear_orphans() RETURNS void LANGUAGE sql AS $$
  DELETE FROM candidates WHERE NOT EXISTS (SELECT FROM signals known WHERE known.id = candidates.signal_id);
  DELETE FROM extractions WHERE NOT EXISTS (SELECT FROM signals known WHERE known.id = extractions.signal_id);
  DELETE FROM signal_terms WHERE NOT EXISTS (SELECT FROM signals known WHERE known.id = signal_terms.id);
  DELETE FROM audits WHERE NOT EXISTS (SELECT FROM tasks known WHERE known.id = audits.task_id);
  DELETE FROM scores WHERE NOT EXISTS (SELECT FROM tasks known WHERE known.id = scores.task_id);
  DELETE FROM similars WHERE NOT EXISTS (SELECT FROM tasks known WHERE known.id = similars.task_id);
  DELETE FROM task_terms WHERE NOT EXISTS (SELECT FROM tasks known WHERE known.id = task_terms.id);
  DELETE FROM comments WHERE NOT EXISTS (SELECT FROM tasks known WHERE known.id = comments.task_id);
  DELETE FROM links WHERE NOT EXISTS (SELECT FROM tasks known WHERE known.id = links.task);
  DELETE FROM links WHERE NOT EXISTS (SELECT FROM tasks known WHERE known.id = links.other);
  DELETE FROM merges WHERE NOT EXISTS (SELECT FROM tasks known WHERE known.id = merges.survivor);
  UPDATE tasks SET parent = NULL WHERE parent IS NOT NULL AND NOT EXISTS (SELECT FROM tasks known WHERE known.id = tasks.parent);
  UPDATE goals SET parent = NULL WHERE parent IS NOT NULL AND NOT EXISTS (SELECT FROM goals known WHERE known.id = goals.parent);
  UPDATE task_goals SET goal_id = NULL WHERE goal_id IS NOT NULL AND NOT EXISTS (SELECT FROM goals known WHERE known.id = task_goals.goal_id);
  UPDATE candidates SET task_id = NULL, data = (data::jsonb - 'joined' || '{"dropped": "Its task was erased."}')::json
  WHERE task_id IS NOT NULL AND NOT EXISTS (SELECT FROM tasks known WHERE known.id = candidates.task_id);
$$;--> statement-breakpoint
SELECT clear_orphans();--> statement-breakpoint
-- Drizzle cannot declare DEFERRABLE, so that was added to what it generated.
ALTER TABLE "goals" ADD CONSTRAINT "goals_parent_goals_id_fk" FOREIGN KEY ("parent") REFERENCES "public"."goals"("id") ON DELETE no action DEFERRABLE;--> statement-breakpoint
ALTER TABLE "task_goals" ADD CONSTRAINT "task_goals_goal_id_goals_id_fk" FOREIGN KEY ("goal_id") REFERENCES "public"."goals"("id") ON DELETE no action DEFERRABLE;--> statement-breakpoint
ALTER TABLE "signal_terms" ADD CONSTRAINT "signal_terms_id_signals_id_fk" FOREIGN KEY ("id") REFERENCES "public"."signals"("id") ON DELETE cascade DEFERRABLE;--> statement-breakpoint
ALTER TABLE "task_terms" ADD CONSTRAINT "task_terms_id_tasks_id_fk" FOREIGN KEY ("id") REFERENCES "public"."tasks"("id") ON DELETE cascade DEFERRABLE INITIALLY DEFERRED;--> statement-breakpoint
ALTER TABLE "candidates" ADD CONSTRAINT "candidates_signal_id_signals_id_fk" FOREIGN KEY ("signal_id") REFERENCES "public"."signals"("id") ON DELETE cascade DEFERRABLE;--> statement-breakpoint
ALTER TABLE "candidates" ADD CONSTRAINT "candidates_task_id_tasks_id_fk" FOREIGN KEY ("task_id") REFERENCES "public"."tasks"("id") ON DELETE no action DEFERRABLE INITIALLY DEFERRED;--> statement-breakpoint
ALTER TABLE "extractions" ADD CONSTRAINT "extractions_signal_id_signals_id_fk" FOREIGN KEY ("signal_id") REFERENCES "public"."signals"("id") ON DELETE cascade DEFERRABLE;--> statement-breakpoint
ALTER TABLE "audits" ADD CONSTRAINT "audits_task_id_tasks_id_fk" FOREIGN KEY ("task_id") REFERENCES "public"."tasks"("id") ON DELETE cascade DEFERRABLE;--> statement-breakpoint
ALTER TABLE "comments" ADD CONSTRAINT "comments_task_id_tasks_id_fk" FOREIGN KEY ("task_id") REFERENCES "public"."tasks"("id") ON DELETE cascade DEFERRABLE INITIALLY DEFERRED;--> statement-breakpoint
ALTER TABLE "links" ADD CONSTRAINT "links_task_tasks_id_fk" FOREIGN KEY ("task") REFERENCES "public"."tasks"("id") ON DELETE cascade DEFERRABLE INITIALLY DEFERRED;--> statement-breakpoint
ALTER TABLE "links" ADD CONSTRAINT "links_other_tasks_id_fk" FOREIGN KEY ("other") REFERENCES "public"."tasks"("id") ON DELETE cascade DEFERRABLE INITIALLY DEFERRED;--> statement-breakpoint
ALTER TABLE "merges" ADD CONSTRAINT "merges_survivor_tasks_id_fk" FOREIGN KEY ("survivor") REFERENCES "public"."tasks"("id") ON DELETE cascade DEFERRABLE INITIALLY DEFERRED;--> statement-breakpoint
ALTER TABLE "scores" ADD CONSTRAINT "scores_task_id_tasks_id_fk" FOREIGN KEY ("task_id") REFERENCES "public"."tasks"("id") ON DELETE cascade DEFERRABLE;--> statement-breakpoint
ALTER TABLE "similars" ADD CONSTRAINT "similars_task_id_tasks_id_fk" FOREIGN KEY ("task_id") REFERENCES "public"."tasks"("id") ON DELETE cascade DEFERRABLE;--> statement-breakpoint
ALTER TABLE "tasks" ADD CONSTRAINT "tasks_parent_tasks_id_fk" FOREIGN KEY ("parent") REFERENCES "public"."tasks"("id") ON DELETE set null DEFERRABLE INITIALLY DEFERRED;--> statement-breakpoint
CREATE INDEX "extractions_by_signal" ON "extractions" USING btree ("signal_id");
