ALTER TABLE "reviews" ADD COLUMN "retry_at" timestamptz;--> statement-breakpoint
ALTER TABLE "reviews" ADD COLUMN "lease" uuid;