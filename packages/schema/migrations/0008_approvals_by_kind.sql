DROP INDEX "approvals_pending";--> statement-breakpoint
CREATE INDEX "approvals_pending" ON "approvals" USING btree ("requester","payload_hash") WHERE status = 'pending';