#!/usr/bin/env bash
# Bakes PARTS shards with GNU parallel and merges them. A rerun after a failure bakes only the missing shards.
# usage: parallel.sh PARTS OUTPUT TOOL SCENE [FLAG...]
# For machines that share a file system, set PARALLEL='--sshlogin a,b --workdir .'
set -euo pipefail
shard_count=$1 output=$2
shift 2
shard_directory=$output.parts
mkdir -p "$shard_directory"

[[ -e $shard_directory/prepared ]] || "$@" --prepare -o "$shard_directory/prepared"
shard_files=()
for ((shard = 1; shard <= shard_count; shard++)); do shard_files+=("$shard_directory/$shard"); done
for ((shard = 1; shard <= shard_count; shard++)); do [[ -e $shard_directory/$shard ]] || echo "$shard"; done |
    parallel --quote -I @SHARD@ "$@" --threads 1 --prepared "$shard_directory/prepared" \
        --shard "@SHARD@/$shard_count" -o "$shard_directory/@SHARD@"
bake-merge "${shard_files[@]}" -o "$output"
rm -r "$shard_directory"
