"""The `ncmviz` entry point.

A command is a module with `add_arguments(parser)` and `run(arguments)`. Only the module of
the chosen command is imported, and it imports the library inside `run`, so help is instant.
"""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from ncmviz.errors import InputError

COMMANDS = {
    "app": "open the app in a browser (the default: ncmviz [GENES])",
    "score": "score a network against gene trees",
    "search": "find the best networks for gene trees",
    "compare": "ask whether gene trees can tell two networks apart",
    "simulate": "draw gene trees from a network",
    "study": "rerun the accuracy study of Tidwell & Nakhleh",
    "heterotachy": "compare likelihood and parsimony on four-taxon sequences",
}


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    if not words or words[0] not in (*COMMANDS, "-h", "--help"):
        words.insert(0, "app")
    parser = argparse.ArgumentParser(
        prog="ncmviz", description="Judge phylogenetic networks by NCM likelihood and MDC cost."
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command_parser = commands.add_parser(name, help=summary, description=summary)
        if name == words[0]:
            command = import_module(f"ncmviz.cli.commands.{name}")
            command.add_arguments(command_parser)
    arguments = parser.parse_args(words)
    try:
        command.run(arguments)
        sys.stdout.flush()
    except InputError as error:
        print(f"ncmviz: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # The reader has left, as `head` does; keep Python's last flush quiet too.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0
