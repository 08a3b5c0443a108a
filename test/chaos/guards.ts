function skipping(table: string, write: string, condition: string) {
  return `
    create function skip() returns trigger language plpgsql as 'begin return null; end';
    create trigger skip before ${write} on ${table} for each row when (${condition}) execute function skip()`;
}

/** Changes to the database that each take one of Muster's guards away, to show that the checks then fail. */
export const guards: Record<string, string> = {
  // With no answer on record, a retry is taken for a new request.
  idempotency: skipping("idempotency_keys", "update", "new.answer is not null"),
  // Nothing then says that a task which a member changed needs a new audit and score.
  "stale-marks": skipping("stale", "insert", "new.run_id is null"),
};
