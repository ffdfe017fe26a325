#!/usr/bin/env bash
#SBATCH --job-name=perilune-sweep
#SBATCH --output=perilune-sweep-%A-%a.log
#
# One shard of a sweep for each task of a job array. Submit it from a folder that all nodes share,
# with the arguments of `perilune sweep`, and merge once it has finished:
#
#   sbatch --wait --array=1-8 --cpus-per-task=16 tools/sweep.slurm lander.usda --sites sites.csv --out table.csv
#   perilune sweep lander.usda --sites sites.csv --out table.csv --merge
#
# A task that is stopped or requeued goes on from its last finished case. To repeat only some tasks,
# give the original count: SHARDS=8 sbatch --array=3,5 ...
set -euo pipefail
exec "${PERILUNE:-perilune}" sweep "$@" \
  --shard "$SLURM_ARRAY_TASK_ID/${SHARDS:-$SLURM_ARRAY_TASK_COUNT}" --threads "${SLURM_CPUS_PER_TASK:-1}"
