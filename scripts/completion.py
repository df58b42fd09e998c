"""Prints a shell's completion for the command: completion.py (bash | zsh | fish) COMMAND..."""

import re
import sys
from collections.abc import Iterator
from shlex import quote

from command_help import Command, Option, Subcommand

# Follows the command's name, and prints the PID of each running JVM.
PIDS = "list 2>/dev/null | awk 'NR > 1 { print $1 }'"

BASH = """\
_surefoot() {{
    local word=${{COMP_WORDS[COMP_CWORD]}} before=${{COMP_WORDS[COMP_CWORD-1]}}
    local options= valued= operands= words=
    [[ $before == = ]] && before=${{COMP_WORDS[COMP_CWORD-2]}}
    [[ $word == = ]] && word=
    case ${{COMP_WORDS[1]}} in
{cases}
    esac
    COMPREPLY=()
    if ((COMP_CWORD == 1)); then
        words='{subcommands} --help --version'
    elif [[ " ${{COMP_WORDS[*]:0:COMP_CWORD}} " == *' -- '* ]]; then
        [[ $before == -- ]] && words=$(compgen -c -- "$word") || return 0
    elif [[ $valued == *" $before:FILE "* ]]; then
        return
    elif [[ $valued == *" $before:EVENT "* ]]; then
        words=$(compgen -P "${{word%"${{word##*,}}"}}" -W '{events}')
    elif [[ $valued == *" $before:"* ]]; then
        words=
    elif [[ $word == -* ]]; then
        words="$options --help"
    elif [[ $operands == files ]]; then
        return
    elif [[ $operands == jvm ]]; then
        words=$("$1" {pids})
    fi
    compopt +o default 2>/dev/null
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}}
# Where the function returns early, bash completes the name of a file.
complete -o default -F _surefoot surefoot"""


def bash_case(subcommand: Subcommand) -> str:
    values = {word: option.value for option in subcommand.options for word in option.spellings}
    valued = "".join(f" {word}:{value} " for word, value in values.items() if value)
    operands = "jvm" if subcommand.takes_jvm else "files" if subcommand.takes_files else ""
    settings = f"options={quote(' '.join(values))} valued={quote(valued)} operands={operands}"
    return f"    {subcommand.name}) {settings} ;;"


def bash(command: Command) -> Iterator[str]:
    yield BASH.format(
        cases="\n".join(map(bash_case, command.subcommands)),
        subcommands=" ".join(subcommand.name for subcommand in command.subcommands),
        events=" ".join(command.events),
        pids=PIDS,
    )


def zsh_option(option: Option, events: str) -> Iterator[str]:
    action = {"FILE": "_files", "EVENT": f"_values -s , event {events}"}.get(option.value, " ")
    value = f":{option.value}:{action}" if option.value else ""
    text = re.sub(r"[][:]", r"\\\g<0>", option.help)
    for word in option.spellings:
        joint = "" if not option.value else "=" if word.startswith("--") else "+"
        yield f"*{word}{joint}[{text}]{value}"


def zsh(command: Command) -> Iterator[str]:
    names = " ".join(subcommand.name for subcommand in command.subcommands)
    yield "#compdef surefoot"
    yield "local program=$words[1] dashes=$words[(i)--]"
    yield f"if ((CURRENT == 2)); then compadd -- {names} --help --version; return; fi"
    yield "if ((dashes < CURRENT)); then"
    yield "    shift $dashes words; ((CURRENT -= dashes)); _normal; return"
    yield "fi"
    yield "shift words; ((CURRENT--))"
    yield "case $words[1] in"
    for subcommand in command.subcommands:
        events = " ".join(command.events)
        specs = [spec for option in subcommand.options for spec in zsh_option(option, events)]
        if subcommand.takes_jvm:
            specs.append(f":JVM:{{compadd $(command $program {PIDS})}}")
        elif subcommand.takes_files:
            specs.append("*:recording:_files")
        yield f"{subcommand.name}) _arguments : --help {' '.join(map(quote, specs))} ;;"
    yield "esac"


def fish_option(option: Option, events: list[str]) -> str:
    letter = f" -s {option.letter}" if option.letter else ""
    listed = quote(f'(__fish_complete_list , "string split : {":".join(events)}")')
    values = {"": "", "FILE": " -rF", "EVENT": f" -xa {listed}"}.get(option.value, " -x")
    return f"-l {option.name}{letter}{values} -d {quote(option.help)}"


def fish(command: Command) -> Iterator[str]:
    names = " ".join(subcommand.name for subcommand in command.subcommands)
    yield "complete -c surefoot -f"
    yield "complete -c surefoot -l help"
    yield f"complete -c surefoot -n __fish_use_subcommand -a '{names} --version'"
    yield "complete -c surefoot -n 'contains -- -- (commandline -opc)' -F"
    for subcommand in command.subcommands:
        rules = [fish_option(option, command.events) for option in subcommand.options]
        if subcommand.takes_jvm:
            rules.append(f"-a {quote(f'(surefoot {PIDS})')}")
        elif subcommand.takes_files:
            rules.append("-F")
        for rule in rules:
            yield f"complete -c surefoot -n '__fish_seen_subcommand_from {subcommand.name}' {rule}"


if __name__ == "__main__":
    shell = {"bash": bash, "zsh": zsh, "fish": fish}[sys.argv[1]]
    print(*shell(Command(sys.argv[2:])), sep="\n")
