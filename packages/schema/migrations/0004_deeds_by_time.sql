DROP INDEX "deeds_by_actor";--> statement-breakpoint
CREATE INDEX "deeds_by_actor" ON "deeds" USING btree ("actor","at");