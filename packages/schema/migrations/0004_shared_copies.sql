-- Sharing used to make a private signal's candidates the team's. They go back to their owner, and a task that took its
-- words from one gets a copy of them. A restore runs this too, so it must change nothing when it runs again.
WITH copied AS (
  SELECT tasks.*, nextval('signals_id_seq') AS signal_id, gen_random_uuid()::text AS source_id,
    coalesce(tasks.description, origin.body) AS body, origin.fields ->> 'author' AS author, origin.owner AS shared_by,
    CASE WHEN tasks.closed_at IS NULL THEN 'open' ELSE tasks.status END AS state
  FROM tasks JOIN signals origin ON origin.id = tasks.lead_signal
  WHERE tasks.owner IS NULL AND origin.owner IS NOT NULL
), new_signals AS (
  INSERT INTO signals (id, source, source_id, kind, title, body, at, state, fields, hash, started, revision, added_by, received_at)
  SELECT signal_id, 'shared', source_id, 'note', title, body, heard_at, state,
    json_strip_nulls(json_build_object('author', author, 'capture', json_build_object('copy_of', lead_signal))),
    source_id, opened_at, 1, shared_by, heard_at
  FROM copied
), new_terms AS (
  INSERT INTO signal_terms (id, terms)
  SELECT signal_id, terms FROM copied JOIN task_terms USING (id)
  UNION ALL
  SELECT signal_id, terms FROM copied JOIN signal_terms ON signal_terms.id = lead_signal
  WHERE copied.id NOT IN (SELECT id FROM task_terms)
), new_candidates AS (
  INSERT INTO candidates (signal_id, slot, task_id, hidden, data)
  SELECT signal_id, 'capture', id, false, (jsonb_strip_nulls(jsonb_build_object(
    'signal', signal_id, 'slot', 'capture', 'role', 'capture', 'source', 'shared', 'source_id', source_id, 'kind', 'note',
    'title', title, 'quote', title, 'author', author, 'type', type, 'urgency', urgency, 'urgency_from', 'source',
    'assignee', assignee, 'due', due, 'estimate_minutes', estimate_minutes, 'labels', labels, 'confidence', 1,
    'state', state, 'starts_in', CASE WHEN status IN ('triage', 'backlog') THEN status ELSE 'todo' END,
    'at', to_char(heard_at AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"'),
    'started', to_char(opened_at AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"'),
    'marks', jsonb_build_object('names', jsonb_build_array()))) || '{"owner": null}')::json
  FROM copied
)
UPDATE tasks SET lead_signal = signal_id FROM copied WHERE tasks.id = copied.id;
--> statement-breakpoint
UPDATE candidates SET owner = signals.owner, data = (data::jsonb || jsonb_build_object('owner', signals.owner))::json
FROM signals WHERE signals.id = signal_id AND signals.owner IS NOT NULL AND candidates.owner IS NULL;
--> statement-breakpoint
UPDATE merges SET parts = jsonb_set(parts::jsonb || jsonb_build_object('owner', owner), '{task,owner}', to_jsonb(owner), false)::json
FROM signals
WHERE signals.id = (parts -> 'candidates' -> 0 ->> 'signal_id')::bigint AND parts ->> 'owner' IS NULL AND owner IS NOT NULL
  AND NOT EXISTS (
    SELECT FROM json_array_elements(parts -> 'candidates') moved JOIN signals shared ON shared.id = (moved ->> 'signal_id')::bigint
    WHERE shared.owner IS NULL);
