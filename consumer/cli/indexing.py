"""`hanenc index`'s work: brings an index up to date with the files under some paths."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from consumer.cli.judging import judge_for
from consumer.cli.texts import TextReader
from consumer.files.parallel import map_documents
from consumer.files.progress import Progress
from consumer.files.reading import Found
from consumer.files.walk import File, Problem, walk
from hanenc_core.index import Block, Entry, Index, blocks_of

_BATCH_BYTES = 256 << 10
_UNFINISHED = ""  # the stamp of a file that failed, which the next run tries again


@dataclass(frozen=True)
class Preparer:
    """Makes a document's blocks, in a worker process."""

    reader: TextReader
    mark_words: bool

    def __call__(self, found: Found) -> tuple[Entry, list[Block]]:
        text = self.reader(found)
        entry = Entry(_key(found.file.path), found.number, found.document.url, text.verdict.encoding)
        return entry, list(blocks_of(text.text, self.mark_words))


class Update:
    def __init__(self, index: Index, its_path: Path, preparer: Preparer, content_type: str | None) -> None:
        self._index = index
        self._preparer = preparer
        self._content_type = content_type
        self._own_files = {_key(f"{its_path}{ending}") for ending in ("", "-journal")}
        model = judge_for(preparer.reader.judging).model_id
        self._recipe = f"{model} {preparer.reader.visible_only} {preparer.mark_words} {content_type!a}"
        self.indexed = self.unchanged = self.removed = 0

    def run(self, paths: list[str], jobs: int, progress: Progress) -> None:
        for root in paths:
            self._forget_missing(_key(root))
        # Removing first, and all at once, spares the full-text table a flush for every file.
        stale = dict(self._stale(paths, progress))
        files = [file for file, _ in stale.values()]
        for result, size in map_documents(self._preparer, files, self._content_type, jobs, _BATCH_BYTES):
            progress.advance(size)
            if isinstance(result, Problem):
                progress.report(result)
                stale.pop(_key(result.path), None)
            elif result[0].encoding:
                self._index.add(*result, self._preparer.mark_words)
                self.indexed += 1
        for key, (_, stamp) in stale.items():
            self._index.set_stamp(key, stamp)

    def _forget_missing(self, root: bytes) -> None:
        if not Path(os.fsdecode(root)).exists():  # a mistyped path or an unmounted disk must not empty the index
            return
        for key in self._index.paths(root.rstrip(b"/") + b"/"):
            if not Path(os.fsdecode(key)).is_file():
                self._index.remove(key)
                self.removed += 1

    def _stale(self, paths: list[str], progress: Progress) -> Iterator[tuple[bytes, tuple[File, str]]]:
        for file in walk(paths):
            if isinstance(file, Problem):
                progress.report(file)
            elif file.size is None:
                progress.report(Problem(file.path, "a pipe can't be indexed, as a search could not point to it"))
            elif (key := _key(file.path)) not in self._own_files:
                stamp, known = f"{file.size} {file.modified_ns} {self._recipe}", self._index.stamp_of(key)
                if known == stamp:
                    self.unchanged += 1
                    progress.advance(file.size)
                    continue
                if known is not None:
                    self._index.remove(key)
                self._index.set_stamp(key, _UNFINISHED)
                yield key, (file, stamp)


def _key(path: str) -> bytes:
    return os.fsencode(os.path.abspath(path))  # noqa: PTH100  Links stay as the user named them.
