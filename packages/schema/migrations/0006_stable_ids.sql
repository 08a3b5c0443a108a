ALTER TABLE "signals" ADD COLUMN "stable" json;--> statement-breakpoint
ALTER TABLE "signals" ADD COLUMN "names" text[];--> statement-breakpoint
ALTER TABLE "signals" ADD COLUMN "history" json;--> statement-breakpoint
CREATE INDEX "signals_by_stable_id" ON "signals" USING btree ((stable ->> 'id')) WHERE stable is not null;--> statement-breakpoint
CREATE INDEX "signals_by_name" ON "signals" USING gin ("names") WHERE names is not null;--> statement-breakpoint
CREATE INDEX "signals_unidentified" ON "signals" USING btree ("source",coalesce(left(fields ->> 'created', 19), '')) WHERE stable is null and raw is not null and kind in ('issue', 'pull_request', 'alert');