-- A version's time used to be believed however far ahead it was. It becomes its arrival, and its task is derived anew.
-- A restore runs this too, so it must change nothing when it runs again.
WITH ahead AS (
  UPDATE signals SET at = least(at, received_at), started = least(started, received_at),
    history = CASE WHEN at > received_at THEN json_build_object(
      'claimed', to_char(at AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"'), 'prints', json_build_array(hash)) END
  WHERE history IS NULL AND (at > received_at OR started > received_at)
  RETURNING id, received_at, to_char(received_at AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"') AS arrival
), placed AS (
  UPDATE candidates SET data = (data::jsonb || jsonb_build_object(
    'at', least(data ->> 'at', arrival COLLATE "C"), 'started', least(data ->> 'started', arrival COLLATE "C")))::json
  FROM ahead WHERE signal_id = ahead.id
  RETURNING task_id, received_at
)
UPDATE tasks SET changes_at = received_at FROM placed WHERE tasks.id = task_id;
