-- A run that is stuck on one signal with too many candidates gets them in parts. A restore runs this too.
WITH whole AS (DELETE FROM extractions WHERE json_array_length(candidates) > 100 RETURNING *)
INSERT INTO extractions (run_id, signal_id, revision, part, parts, candidates)
SELECT run_id, signal_id, revision, (place - 1) / 100, count(*) OVER (PARTITION BY run_id, signal_id, revision),
  json_agg(candidate ORDER BY place)
FROM whole, json_array_elements(candidates) WITH ORDINALITY listed (candidate, place)
GROUP BY 1, 2, 3, 4;
