# shellcheck shell=bash
# Completion for hydro. It reads the program's own --help, so it always suits the version at hand.
# In zsh, first run `autoload -U bashcompinit && bashcompinit`.

_hydro() {
  local program=${1/#\~/$HOME} word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
  local command=${COMP_WORDS[1]} options words=''
  # Bash splits --backend=c into three words.
  [[ $word != = ]] || word=''
  [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}
  [[ $command != -* ]] || command=run

  if ((COMP_CWORD == 1)) && [[ $word != -* ]]; then
    words=$("$program" --help 2>/dev/null | sed -nE 's/^  ([a-z][a-z-]*)  .*/\1/p')
  else
    # A line for each option: its names, then its type, which lists the choices in braces.
    options=$("$program" "$command" --help 2>/dev/null | sed -nE '/^ {2,10}-/{s/, *-/ -/g;s/^ *//;s/  .*//;s/.*/ & /;p;}')
    if [[ $word == -* ]]; then
      words=$(grep -oE ' --?[a-z][a-z-]*' <<<"$options" | sort -u)
      ((COMP_CWORD > 1)) || words+=" --version"
    elif [[ $previous == -* ]]; then
      words=$(sed -E 's/ (Excludes|Needs):.*/ /' <<<"$options" | grep -F -- " $previous " |
        sed -nE 's/.*\{(.*)\}.*/\1/p' | tr , ' ')
    fi
  fi
  # shellcheck disable=SC2207 # These are plain words, and zsh has no mapfile.
  COMPREPLY=($(compgen -W "$words" -- "$word"))
}

complete -o default -F _hydro hydro
# In a checkout, each build also has a name of its own.
while read -r _hydro_build; do
  complete -o default -F _hydro "${_hydro_build##*/}"
done < <(find "$(dirname "${BASH_SOURCE[0]:-$0}")/../../bin" -maxdepth 1 -name 'hydro-*' 2>/dev/null)
unset _hydro_build
