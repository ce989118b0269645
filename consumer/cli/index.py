"""`hanenc index`."""

from typing import Annotated

import typer

from consumer.cli.arguments import DEFAULT_INDEX, SOME_FAILED, ContentType, FullJudging, IndexPath, Jobs
from consumer.cli.options import with_settings
from consumer.errors import UserError


@with_settings
def index(
    flags: FullJudging,
    paths: Annotated[list[str], typer.Argument(metavar="PATH...", help="Files, folders and WARC archives.")],
    index_path: IndexPath = DEFAULT_INDEX,
    visible: Annotated[bool, typer.Option("--visible", help="Of HTML and XML, index only the visible text.")] = False,
    content_type: ContentType = None,
    jobs: Jobs = None,
) -> None:
    """Index the decoded, repaired text of documents for hanenc search. Run it again to take in changes.

    Example: hanenc index archive/
    """
    from consumer.cli.indexing import Preparer, Update
    from consumer.cli.texts import TextReader
    from consumer.files.output import counted, note, safe, say
    from consumer.files.progress import Progress
    from consumer.files.walk import name_of
    from consumer.files.workers import cores
    from hanenc_core.index import Index, IndexFileError, can_mark_words

    preparer = Preparer(TextReader(flags.judging, repairing=True, visible_only=visible), can_mark_words())
    try:
        with Index.open(index_path, writing=True) as stored, Progress("Indexing", paths) as progress:
            update = Update(stored, index_path, preparer, content_type)
            update.run(paths, jobs or cores(), progress)
    except IndexFileError as error:
        raise UserError(safe(str(error))) from None
    others = f"{counted(update.unchanged, 'file')} unchanged, {update.removed:,} removed"
    say(f"Indexed {counted(update.indexed, 'document')} in {name_of(str(index_path))}; {others}")
    if not preparer.mark_words:
        note("only substrings can be searched. For words, prefixes and suffixes, run pip install '.[words]' in a clone")
    if progress.problems:
        raise typer.Exit(SOME_FAILED)
