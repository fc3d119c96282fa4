"""The `ncmviz` entry point.

A command is a module with `add_arguments(parser)` and `run(arguments)`. Only the module of
the chosen command is imported, and it imports the library inside `run`, so help is instant.
"""

import argparse
import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence
from difflib import get_close_matches
from importlib import import_module

from ncmviz import __version__
from ncmviz.errors import InputError

COMMANDS = {
    "app": "open the app in a browser (the default: ncmviz [GENES])",
    "infer": "find the gene flow in gene trees, and how sure it is",
    "score": "score a network against gene trees",
    "fit": "fit a network's lengths and γ to gene trees",
    "search": "find the best networks for gene trees",
    "compare": "ask whether gene trees can tell two networks apart",
    "simulate": "draw gene trees from a network",
    "study": "rerun the accuracy study of Tidwell & Nakhleh",
    "heterotachy": "compare likelihood and parsimony on four-taxon sequences",
    "grade": "mark students' answers to a lesson",
}


def main(argv: Sequence[str] | None = None) -> int:
    # Collecting numba's objects on the way out would be a fifth of a short command's time.
    atexit.register(gc.freeze)
    # A pipe on Windows would otherwise get an encoding that has no τ, nor many species' names.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        _run(list(sys.argv[1:] if argv is None else argv))
        sys.stdout.flush()
    except InputError as error:
        print(f"ncmviz: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # The reader has left, as `head` does.
        _discard_output()
    except OSError as error:
        print(
            f"ncmviz: {error.filename or 'Cannot go on'}: {error.strerror or error}.",
            file=sys.stderr,
        )
        _discard_output()
        return 1
    return 0


def _run(words: list[str]) -> None:
    if not words or words[0] not in (*COMMANDS, "-h", "--help", "--version"):
        _refuse_unknown_command(words)
        words.insert(0, "app")
    parser = argparse.ArgumentParser(
        prog="ncmviz", description="Judge phylogenetic networks by NCM likelihood and MDC cost."
    )
    parser.add_argument("--version", action="version", version=f"ncmviz {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command_parser = commands.add_parser(name, help=summary, description=summary)
        if name == words[0]:
            command = import_module(f"ncmviz.cli.commands.{name}")
            command.add_arguments(command_parser)
    arguments = parser.parse_args(words)
    command.run(arguments)


def _refuse_unknown_command(words: list[str]) -> None:
    """A first word that is no command may be the app's file, but not if there is no such file."""
    if words and words[0].isalpha() and not os.path.lexists(words[0]):
        near = get_close_matches(words[0].lower(), COMMANDS, n=1)
        advice = f"Did you mean {near[0]}?" if near else f"The commands are {', '.join(COMMANDS)}."
        raise InputError(f"There is no command or file named {words[0]!r}. {advice}")


def _discard_output() -> None:
    """Keep Python's last flush from failing again."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
