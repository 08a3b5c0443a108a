ALTER TABLE "deliveries" ADD COLUMN "brought_by" integer;--> statement-breakpoint
ALTER TABLE "signals" ADD COLUMN "brought_by" integer;--> statement-breakpoint
ALTER TABLE "deliveries" ADD CONSTRAINT "deliveries_brought_by_sources_id_fk" FOREIGN KEY ("brought_by") REFERENCES "public"."sources"("id") ON DELETE set null ON UPDATE cascade;--> statement-breakpoint
ALTER TABLE "signals" ADD CONSTRAINT "signals_brought_by_sources_id_fk" FOREIGN KEY ("brought_by") REFERENCES "public"."sources"("id") ON DELETE set null ON UPDATE cascade;--> statement-breakpoint
CREATE INDEX "signals_by_configured_source" ON "signals" USING btree ("brought_by") WHERE brought_by is not null;