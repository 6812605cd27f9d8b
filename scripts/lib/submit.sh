# shellcheck shell=bash
# What the two wrappers share: their options, their requests to Slurm, and starting a job.
# The caller sets `scripts` and defines `usage`.

: "${scripts:?}"
# shellcheck source=scripts/jobs/site.sh
. "$scripts/jobs/site.sh"
# shellcheck source=scripts/lib/profile.sh
. "$scripts/lib/profile.sh"
# shellcheck source=scripts/lib/site_checks.sh
. "$scripts/lib/site_checks.sh"

dry_run='' is_local='' skip_checks='' output=''
operands=() run_options=() submitted=()
trap 'exit 130' INT

refuse() {
  printf '%s\n' "${@/#/${0##*/}: }" >&2
  exit 2
}

refuse_faults() { ((${#faults[@]} == 0)) || refuse "${faults[@]}" "nothing was started"; }

shared_options() {
  cat <<'END'
  -n, --dry-run     print the jobs, and start nothing
  --local           run here, one job after another, with mpirun in place of srun
  --skip-checks     do not try the modules, the launcher and the program on this machine first
END
}

# shellcheck disable=SC2034 # The wrappers read these.
parse_arguments() {
  while (($# > 0)); do
    case $1 in
      -h | --help) usage && exit ;;
      -n | --dry-run) dry_run=1 ;;
      --local) is_local=1 ;;
      --skip-checks) skip_checks=1 ;;
      --output=?*) output=${1#*=} ;;
      -o | --output)
        [[ ${2:-} ]] || refuse "$1 needs a folder"
        output=$2 && shift
        ;;
      --) run_options=("${@:2}") && return ;;
      -*) refuse "there is no option $1. --help lists them" ;;
      *) operands+=("$1") ;;
    esac
    shift
  done
}

# Fills `request` with a job's options for sbatch, and `request_keys` with the key that each comes from.
ask() {
  local option
  for option in "${@:2}"; do request+=("$option") request_keys+=("$1"); done
}

make_request() {
  local job=$1 gpus=${site[gpus_per_node]} type=${site[gpu_type]:+${site[gpu_type]}:} words
  local gpu_keys="gpus_per_node${type:+ or gpu_type}"
  request=() request_keys=()
  [[ ! ${site[account]} ]] || ask account --account="${site[account]}"
  if [[ $job == build || $job == report ]]; then
    ask build_time --time="${site[build_time]}"
    ask '' --nodes=1 --ntasks=1
    [[ $job == report ]] || ask cpus_per_rank --cpus-per-task="$((site[cpus_per_rank] ? site[cpus_per_rank] : 4))"
    if [[ ${site[build_partition]} ]]; then
      ask build_partition --partition="${site[build_partition]}"
    else
      ask partition --partition="${site[partition]}"
      # GPU partitions often refuse a job that asks for none.
      ((gpus == 0)) || ask "$gpu_keys" --gres="gpu:${type}1"
    fi
  else
    ask time --time="${site[time]}"
    ask partition --partition="${site[partition]}"
    ask nodes --nodes="${site[nodes]}"
    ask ranks_per_node --ntasks-per-node="${site[ranks_per_node]}"
    [[ ! ${site[cpus_per_rank]} ]] || ask cpus_per_rank --cpus-per-task="${site[cpus_per_rank]}"
    [[ ${site[exclusive]} == no ]] || ask exclusive --exclusive
    if [[ ${site[gpu_binding]} == task ]]; then
      ask "$gpu_keys" --gpus-per-task="${type}1"
    elif ((gpus > 0)); then
      ask "$gpu_keys" --gres="gpu:$type$gpus"
    fi
  fi
  split_words words "${site[sbatch_options]}"
  ask sbatch_options "${words[@]}"
}

# The jobs read only these copies, so a later edit or `git pull` does not change a job in the queue.
prepare_folder() {
  [[ ! $dry_run ]] || return 0
  mkdir -p -- "$1/jobs" || refuse "cannot make the folder $1"
  install -- "$scripts"/jobs/* "$1/jobs"
  declare -p site | sed '1s/^declare -A/declare -gA/' >"$1/settings.sh"
}

print_command() {
  local word line=''
  for word in "$@"; do
    [[ $word =~ ^[[:alnum:]_=:,./@+-]+$ ]] || word=${word@Q}
    line+=" $word"
  done
  echo "${line:1}"
}

# Usage: start_job FOLDER JOB DEPENDENCY [ARGUMENT...]. It sets `job_id`. A local job returns its own status.
start_job() {
  local folder=$1 job=$2 dependency=$3 name=hydro-${site[name]}-$2 command requeue=--no-requeue
  shift 3
  [[ $job != report ]] || name=hydro-report
  [[ $job != chain ]] || requeue=--requeue
  job_id=$name
  if [[ $is_local ]]; then
    echo "(cd $(print_command "$folder") && $(print_command "jobs/$job" "$@"))"
    [[ $dry_run ]] || (cd "$folder" && "jobs/$job" "$@" 2>&1 | keep_copy -a "$job.log")
    return
  fi
  make_request "$job"
  # Slurm reads a % anywhere in the log's path as a pattern.
  command=(sbatch --parsable --job-name="$name" --chdir="$folder" --output="${folder//%/%%}/$job.log"
    --open-mode=append --export=ALL "$requeue" ${dependency:+--dependency="$dependency" --kill-on-invalid-dep=yes}
    "${request[@]}" "$folder/jobs/$job" "$@")
  if [[ $dry_run ]]; then
    print_command "${command[@]}"
  elif job_id=$("${command[@]}"); then
    job_id=${job_id%%;*}
    submitted+=("$job_id")
    echo "Submitted $name as job $job_id"
  else
    ((${#submitted[@]} == 0)) || scancel "${submitted[@]}"
    echo "${0##*/}: Slurm refused $name, so the jobs before it are cancelled" >&2
    exit 1
  fi
}
