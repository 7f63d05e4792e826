#!/usr/bin/env bash
# Bakes PARTS shards on a Slurm cluster with a shared file system, and prints the ID of the merge job.
# usage: slurm.sh PARTS OUTPUT TOOL SCENE [FLAG...]
# sbatch reads the partition, time limit and so on from SBATCH_* variables. THREADS is the CPU count per job.
set -euo pipefail
shard_count=$1 output=$2
shift 2
shard_directory=$output.parts
mkdir -p "$shard_directory"

# usage: submit_job [SBATCH_OPTION...] -- COMMAND...
# Prints the job ID. COMMAND is passed as the batch script's arguments, so it needs no second level of quoting.
submit_job() {
    local options=()
    while [[ $1 != -- ]]; do
        options+=("$1")
        shift
    done
    shift
    sbatch --parsable --cpus-per-task "${THREADS:-1}" --kill-on-invalid-dep=yes --output "$shard_directory/%j.log" \
        "${options[@]}" /dev/stdin "$@" <<'JOB' | cut -d ';' -f 1
#!/usr/bin/env bash
exec "${@//@SHARD@/${SLURM_ARRAY_TASK_ID:-}}" --threads "$SLURM_CPUS_PER_TASK"
JOB
}

shard_files=()
for ((shard = 1; shard <= shard_count; shard++)); do shard_files+=("$shard_directory/$shard"); done

prepare_job_id=$(submit_job -- "$@" --prepare -o "$shard_directory/prepared")
array_job_id=$(submit_job --dependency "afterok:$prepare_job_id" --array "1-$shard_count" -- \
    "$@" --prepared "$shard_directory/prepared" --shard "@SHARD@/$shard_count" -o "$shard_directory/@SHARD@")
submit_job --dependency "afterok:$array_job_id" -- bake-merge "${shard_files[@]}" -o "$output"
