"""The command line. Each command is the function of its name in the module of its name, imported only when needed."""

import sys
from importlib import import_module
from typing import Annotated

import typer

from consumer.errors import UserError

COMMANDS = (
    "run",
    "demo",
    "detect",
    "send",
    "verdicts",
    "explain",
    "convert",
    "train",
    "cluster",
    "index",
    "search",
)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print("hanenc", version("hanenc"))
        raise typer.Exit


def _root(
    version: Annotated[bool, typer.Option("--version", help="Show the version.", callback=_show_version)] = False,
) -> None:
    """Find the encoding, the language and any garbled text of crawled documents."""


def main(arguments: list[str] | None = None) -> None:
    arguments = (sys.argv[1:] if arguments is None else arguments) or ["--help"]
    # Plain help, because at 80 columns rich's tables cut the names of flags and variables short.
    app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False, callback=_root)
    for name in arguments[:1] if arguments[0] in COMMANDS else COMMANDS:
        app.command(name)(getattr(import_module(f"consumer.cli.{name}"), name))
    try:
        sys.exit(app(arguments, "hanenc", standalone_mode=False))
    except typer.TyperException as error:
        _fail(error.format_message(), error.exit_code)
    except UserError as error:
        _fail(str(error), 1)
    except OSError as error:  # a full disk, say
        _fail(": ".join(str(part) for part in (error.filename, error.strerror or error) if part), 1)
    except typer.Abort:
        sys.exit(130)


def _fail(message: str, code: int) -> None:
    print("hanenc:", " ".join(message.split()), file=sys.stderr)
    sys.exit(code)
