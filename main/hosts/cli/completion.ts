// The scripts only relay to the program's own definitions, so one that was saved stays right after an upgrade.
import type { Command } from 'commander';
import type { JsonFlag } from './options.ts';
import { print, printJson } from './output.ts';
import { COMPLETE_COMMAND } from './shells.ts';
import type { Shell } from './shells.ts';
import { suggest } from './suggest.ts';

const FILES = ':files';

const SCRIPTS: Record<Shell, string> = {
  bash: `_firstboot() {
  local word words=()
  # Bash makes three words of --flag=value.
  for word in "\${COMP_WORDS[@]:1:COMP_CWORD}"; do
    [[ $word == = ]] || words+=("$word")
  done
  [[ $word == = ]] && words+=('')
  COMPREPLY=()
  while IFS=$'\\t' read -r word _; do
    if [[ $word == ${FILES} ]]; then compopt -o default; else COMPREPLY+=("$word"); fi
  done < <(firstboot ${COMPLETE_COMMAND} "\${words[@]}" 2>/dev/null)
}
complete -F _firstboot firstboot`,

  zsh: `#compdef firstboot
_firstboot() {
  local -a lines
  lines=(\${(f)"$(firstboot ${COMPLETE_COMMAND} "\${(@)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null)"})
  compset -P 1 '--*='
  if [[ $lines[1] == ${FILES} ]]; then
    _files
  else
    lines=("\${(@)lines/$'\\t'/:}")
    _describe firstboot lines
  fi
}
# From a folder of $fpath, this file is itself run as the function.
if [[ $funcstack[1] == _firstboot ]]; then _firstboot; else compdef _firstboot firstboot; fi`,

  fish: `function __firstboot_complete
    set -l typed (commandline -opc)
    set -e typed[1]
    set -l word (commandline -ct)
    set -l flag (string match -r -- '^--[^=]+=' "$word")
    set -l lines (firstboot ${COMPLETE_COMMAND} $typed "$word" 2>/dev/null)
    if test "$lines" = ${FILES}
        set lines (__fish_complete_path (string replace -r -- '^--[^=]+=' '' "$word"))
    end
    string join -- \\n "$flag"$lines
end
complete -c firstboot -f -a '(__firstboot_complete)'`,
};

export async function run(shell: Shell, flags: JsonFlag): Promise<number> {
  if (flags.json) printJson({ shell, script: `${SCRIPTS[shell]}\n` });
  else print('', SCRIPTS[shell]);
  return 0;
}

/** One candidate a line, with its description after a tab. Files are left to the shell, which knows its quoting. */
export function answer(program: Command, words: string[]): number {
  const candidates = suggest(program, words);
  if (candidates === 'files') print('', FILES);
  else for (const { word, about } of candidates) print('', about ? `${word}\t${about}` : word);
  return 0;
}
