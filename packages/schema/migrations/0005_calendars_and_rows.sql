CREATE TABLE "calendars" (
	"id" serial PRIMARY KEY NOT NULL,
	"added_by" text,
	"name" text NOT NULL,
	"exported_at" timestamptz,
	"events" text[] NOT NULL
);
--> statement-breakpoint
ALTER TABLE "signals" ADD COLUMN "unlisted" boolean DEFAULT false NOT NULL;--> statement-breakpoint
CREATE INDEX "signals_rows_by_title" ON "signals" USING btree (md5(title),"id") WHERE source = 'csv';