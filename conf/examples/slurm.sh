#!/bin/sh
# Runs opvet as a Slurm job array, one shard a task, and merges the shards in a job that depends on
# it. It waits, and exits as `opvet report` does.
#
#     slurm.sh SHARDS FOLDER [OP | FILE.ini | FLAG]...
#
# FOLDER must be new, and seen by all nodes, like the current directory and opvet itself. Choose the
# partition, the time and the like by sbatch's variables: SBATCH_PARTITION, SBATCH_TIMELIMIT.
# CORES is the number for each task (default: 1).
set -eu

fail() {
    echo "slurm.sh: $*" >&2
    exit 2
}

# Slurm runs a copy of this file for each task, and for the merge.
case ${1:-} in
--task)
    shards=$2 results=$3/shard-$SLURM_ARRAY_TASK_ID.jsonl
    shift 3
    # After a requeue, an earlier try that still lives must not share the file.
    rm -f -- "$results"
    exec opvet run --shard "$SLURM_ARRAY_TASK_ID/$shards" --json "$results" \
        --jobs "${SLURM_CPUS_PER_TASK:-1}" "$@"
    ;;
--merge)
    status=0
    opvet report "$2"/shard-*.jsonl --html "$2/report.html" --junit "$2/report.xml" || status=$?
    echo "$status" >"$2/status"
    exit "$status"
    ;;
'' | 0* | *[!0-9]*) fail "usage: slurm.sh SHARDS FOLDER [OP | FILE.ini | FLAG]..." ;;
esac

[ $# -ge 2 ] || fail "name a folder for the results"
shards=$1 folder=$2
shift 2
case $folder in
*[%\\]*) fail "sbatch would take a % or a \\ in the folder's name for a pattern" ;;
esac
command -v opvet >/dev/null || fail "opvet is not on PATH"
mkdir -- "$folder" || fail "the folder must be new, so that no earlier result is merged"

array=$(sbatch --parsable --job-name opvet --array "1-$shards" --requeue --open-mode append \
    --cpus-per-task "${CORES:-1}" --output "$folder/shard-%a.log" \
    "$0" --task "$shards" "$folder" "$@") || fail "sbatch refused the array"
array=${array%%;*}
echo "slurm.sh: the array is job $array; its logs are in $folder" >&2

# afterany, since a shard that finds a fault exits 1, and its results are wanted most of all.
sbatch --quiet --wait --job-name opvet-merge --dependency "afterany:$array" \
    --output "$folder/report.log" "$0" --merge "$folder" >/dev/null || true
# sbatch exits 1 for a job that was killed, and 0 for one that was cancelled before it began.
[ -s "$folder/status" ] || fail "the merge did not finish"
cat -- "$folder/report.log"
exit "$(cat -- "$folder/status")"
