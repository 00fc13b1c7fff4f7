-- SPDX-License-Identifier: GPL-2.0
--
-- INCLUDE PERFETTO MODULE adreno_tsync.batches;
--
-- One row for each batch that the adreno_tsync module recorded, in the trace's own clock. It
-- needs no conversion. The query is that of ../batches.sql, which explains it.
CREATE PERFETTO VIEW adreno_tsync_batches AS
WITH batch AS (
  SELECT
    ts AS event_ts,
    EXTRACT_ARG(arg_set_id, 'ctx') AS ctx,
    EXTRACT_ARG(arg_set_id, 'timestamp') AS timestamp,
    EXTRACT_ARG(arg_set_id, 'pid') AS pid,
    EXTRACT_ARG(arg_set_id, 'thread') AS thread,
    EXTRACT_ARG(arg_set_id, 'submit_ns') AS submit_ns,
    EXTRACT_ARG(arg_set_id, 'start_ns') AS start_ns,
    EXTRACT_ARG(arg_set_id, 'end_ns') AS end_ns,
    EXTRACT_ARG(arg_set_id, 'retired_ns') AS retired_ns,
    EXTRACT_ARG(arg_set_id, 'active_ns') AS active_ns,
    -- ADRENO_TSYNC_NO_OFFSET: it retired before the module had seen any submission
    NULLIF(EXTRACT_ARG(arg_set_id, 'boot_offset_ns'), 1 << 63) AS boot_offset_ns,
    EXTRACT_ARG(arg_set_id, 'error_ns') AS error_ns,
    EXTRACT_ARG(arg_set_id, 'quality') AS quality
  FROM ftrace_event
  WHERE name = 'adreno_tsync_cmdbatch'
)
SELECT
  -- A batch with no GPU time becomes an instant at its submission.
  COALESCE(
    COALESCE(NULLIF(start_ns, 0), NULLIF(submit_ns, 0), NULLIF(retired_ns, 0)) + boot_offset_ns,
    event_ts) AS ts,
  IIF(boot_offset_ns IS NULL, 0, end_ns - start_ns) AS dur,
  CASE
    WHEN quality & 64 OR boot_offset_ns IS NULL THEN 'untimed'  -- ADRENO_TSYNC_Q_NO_GPU_TIME
    WHEN quality & 1 THEN 'doubtful'  -- ADRENO_TSYNC_Q_UNLOCKED
    ELSE 'batch'
  END || ' ' || timestamp AS name,
  IIF(pid, 'pid ' || pid || ' ', '') || 'ctx ' || ctx AS track,
  ctx,
  timestamp,
  NULLIF(pid, 0) AS pid,
  thread,
  NULLIF(active_ns, 0) AS active_ns,
  NULLIF(error_ns, 0) AS error_ns,
  quality
FROM batch
WHERE NOT quality & 512  -- ADRENO_TSYNC_Q_SKIPPED: a marker that never went to the GPU
ORDER BY ts;
