-- SPDX-License-Identifier: GPL-2.0
--
-- INCLUDE PERFETTO MODULE adreno_tsync.timeline;
--
-- Tables over a timeline that `adreno-tsync convert` wrote, whatever its input was. In each, id
-- is that of the slice, and ts and dur are in the trace's own clock.

-- Each batch that has a start and an end on the GPU. Unless it is doubtful, both hold to within
-- error_ns.
CREATE PERFETTO VIEW adreno_tsync_gpu_batches AS
SELECT
  id,
  ts,
  dur,
  EXTRACT_ARG(arg_set_id, 'debug.pid') AS pid,
  EXTRACT_ARG(arg_set_id, 'debug.process') AS process,
  EXTRACT_ARG(arg_set_id, 'debug.ctx') AS ctx,
  EXTRACT_ARG(arg_set_id, 'debug.timestamp') AS timestamp,
  EXTRACT_ARG(arg_set_id, 'debug.rb') AS ring,
  EXTRACT_ARG(arg_set_id, 'debug.active_ns') AS active_ns,
  EXTRACT_ARG(arg_set_id, 'debug.error_ns') AS error_ns,
  EXTRACT_ARG(arg_set_id, 'debug.quality') AS quality,
  name GLOB 'doubtful: *' AS doubtful
FROM slice
-- The user may have chosen the category, so go by the arguments.
WHERE category NOT IN ('gpu_wait', 'gpu_unknown')
  AND EXTRACT_ARG(arg_set_id, 'debug.start_ns') IS NOT NULL
  AND EXTRACT_ARG(arg_set_id, 'debug.quality') IS NOT NULL;

-- Each frame, from the queuing of its first batch to the end of its last; with none, by its markers.
CREATE PERFETTO VIEW adreno_tsync_frames AS
SELECT
  id,
  ts,
  dur,
  EXTRACT_ARG(arg_set_id, 'debug.pid') AS pid,
  EXTRACT_ARG(arg_set_id, 'debug.ctx') AS ctx,
  EXTRACT_ARG(arg_set_id, 'debug.frame') AS frame,
  EXTRACT_ARG(arg_set_id, 'debug.frame_time_ns') AS frame_time_ns,
  EXTRACT_ARG(arg_set_id, 'debug.gpu_ns') AS gpu_ns,
  EXTRACT_ARG(arg_set_id, 'debug.preempted_ns') AS preempted_ns,
  EXTRACT_ARG(arg_set_id, 'debug.cycles') AS cycles,
  EXTRACT_ARG(arg_set_id, 'debug.missed') AS missed
FROM slice
WHERE category = 'gpu_frame';

-- Each hitch, from when a frame was due until one was shown, with its largest cause.
CREATE PERFETTO VIEW adreno_tsync_hitches AS
SELECT
  id,
  ts,
  dur,
  EXTRACT_ARG(arg_set_id, 'debug.pid') AS pid,
  EXTRACT_ARG(arg_set_id, 'debug.ctx') AS ctx,
  EXTRACT_ARG(arg_set_id, 'debug.frame') AS frame,
  EXTRACT_ARG(arg_set_id, 'debug.missed') AS missed,
  EXTRACT_ARG(arg_set_id, 'debug.cause') AS cause,
  EXTRACT_ARG(arg_set_id, 'debug.cause_ns') AS cause_ns,
  EXTRACT_ARG(arg_set_id, 'debug.why') AS why
FROM slice
WHERE category = 'gpu_hitch';

-- Each phase of an app, with what limits it then.
CREATE PERFETTO VIEW adreno_tsync_phases AS
SELECT
  id,
  ts,
  dur,
  EXTRACT_ARG(arg_set_id, 'debug.pid') AS pid,
  EXTRACT_ARG(arg_set_id, 'debug.limit') AS limited_by,
  EXTRACT_ARG(arg_set_id, 'debug.why') AS why
FROM slice
WHERE category = 'gpu_phase';
