# shellcheck shell=bash
# What every job does. A job starts in its own folder, where the wrapper left settings.sh and these scripts.

set -euo pipefail
# shellcheck source=scripts/jobs/site.sh
. jobs/site.sh
# A trap waits for the command in hand, which may be writing its checkpoint.
trap 'exit 130' INT
trap 'exit 143' TERM

read_settings() {
  # shellcheck source=/dev/null
  . ./settings.sh
  hydro=${site[hydro]:-$PWD/bin/hydro}
  device_options=(--backend "${site[backend]}")
  [[ ! ${site[device]} ]] || device_options+=(--device "${site[device]}")
  hydro_options=("${device_options[@]}")
  [[ ${site[gpu_aware_mpi]} == no ]] || hydro_options+=(--gpu-aware-mpi)
}

# Usage: read_result RESULT COLUMN, for a column of `hydro compare --format csv`. Empty if there is no such result.
read_result() {
  [[ -e $1.json && $hydro ]] || return 0
  # Quoted cells go first, since they may hold commas.
  "$hydro" compare --format csv "$1.json" </dev/null | sed 's/"[^"]*"//g' |
    awk -F , -v name="$2" 'NR == 1 { for (i = 1; i <= NF; ++i) at[$i] = i } NR == 2 { print $at[name] }' || true
}

has_status() { [[ $(read_result "$1" status) =~ ^($2)$ ]]; }

forget_result() { rm -f "$1.json" "$1.failed"; }

# Usage: record_failure RESULT REASON. It is plain text, since there may be no program to write a result.
record_failure() {
  forget_result "$1"
  printf '%s\n' "${2//[[:cntrl:]]/ }" >"$1.failed"
  echo "FAILED: $2" >&2
}

fail() {
  record_failure "$@"
  exit 1
}

# The first error that a command printed, which says more than its exit status.
first_error() {
  { grep -aiE -m 1 -A 2 'error[ :]|not found|No such file' "$1" || tail -n 1 "$1"; } | tr -s '\n ' ' ' | cut -c 1-400
}

# Usage: attempt RESULT COMMAND... If the command fails, RESULT.json or RESULT.failed says why.
attempt() {
  local result=$1 status=0
  shift
  forget_result "$result"
  "$@" 2>&1 | keep_copy "$result.output" || status=$?
  if ((status != 0)) && ! has_status "$result" 'failed|stopped'; then
    record_failure "$result" "exit status $status: $(first_error "$result.output")(see ${site[name]}/$job.log)"
  fi
  rm "$result.output"
  return $status
}

# Usage: begin_job NAME
begin_job() {
  job=$1
  read_settings
  echo "== $job on $(uname -n) at $(date -u +%FT%TZ)${SLURM_JOB_ID:+, job $SLURM_JOB_ID on $SLURM_JOB_NODELIST}"
  forget_result "$job"
  load_modules || fail "$job" "the modules did not load: ${site[modules]}"
  run_setup || fail "$job" "the setup line failed: ${site[setup]}"
  echo "kernel: $(uname -srm)${LOADEDMODULES:+, modules: $LOADEDMODULES}"
}

# Usage: launch RANKS WORDS... It fills node after node, and a rank gets the same CPUs however few there are.
launch() {
  local ranks=$1 per_node=${site[ranks_per_node]} cpus=${site[cpus_per_rank]} launcher threads=()
  shift
  split_words launcher "${site[launcher]}"
  : "${cpus:=$((${SLURM_CPUS_ON_NODE:-$(env -u OMP_NUM_THREADS nproc)} / per_node))}"
  if uses_srun; then
    launcher+=(--nodes=$(((ranks + per_node - 1) / per_node)) --ntasks="$ranks" --kill-on-bad-exit=1
      --ntasks-per-node=$((ranks < per_node ? ranks : per_node)) --cpus-per-task="$cpus")
    # Not every Slurm confines a task to its CPUs.
    export OMP_THREAD_LIMIT=$cpus
    # Slurm's default fence can let a rank leave MPI_Init early, which crashes another. See docs/mpi.md.
    export SLURM_PMIX_FENCE=${SLURM_PMIX_FENCE:-ring}
  else
    if ((ranks > 1)); then launcher+=(-n "$ranks"); else launcher=(); fi
    # Nothing confines these ranks, so hydro would share the whole node among them.
    cpus=$((cpus / $(LC_ALL=C lscpu | awk '/Thread.s. per core/ { n = $NF } END { print (n > 0 ? n : 1) }')))
    [[ ${OMP_NUM_THREADS:-} ]] || threads=(--threads $((cpus > 0 ? cpus : 1)))
  fi
  echo "+ ${launcher[*]} $hydro $1 ${threads[*]} ${*:2}"
  "${launcher[@]}" "$hydro" "$1" "${threads[@]}" "${@:2}" </dev/null
}

record_devices() { attempt "$job" launch "$(all_ranks)" devices "${device_options[@]}"; }

# Usage: measure RESULT RANKS COMMAND [OPTION...]
measure() {
  attempt "$1" launch "${@:2}" "${hydro_options[@]}" --json "$1.json" --label "${site[name]} $1"
}

# Usage: benchmark RESULT RANKS [OPTION...]
benchmark() {
  measure "$1" "$2" bench "${@:3}" ${site[steps]:+--steps "${site[steps]}"} ${site[repeats]:+--repeats "${site[repeats]}"}
}
