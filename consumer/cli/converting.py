"""`hanenc convert`'s work on one document: where its text goes, and what the user must be told."""

import re
from dataclasses import dataclass
from pathlib import Path

from msgspec import Struct

from consumer.cli.judging import judge_for
from consumer.cli.texts import is_page
from consumer.files.output import counted, write_atomically
from consumer.files.reading import Found
from consumer.files.walk import Problem
from consumer.settings import Judging
from hanenc_core.conversion import Conversion, convert

_DOUBTFUL = 0.9


class Converted(Struct):
    name: str
    warnings: list[str]
    is_damaged: bool
    data: bytes | None
    """The UTF-8, unless it went to a file."""


@dataclass(frozen=True)
class Converter:
    judging: Judging
    repairing: bool
    with_bom: bool
    force: bool
    in_place: bool
    output: Path | None
    roots: tuple[str, ...] | None
    """The paths given, if `output` is a folder that mirrors them."""

    def __call__(self, found: Found) -> Converted | Problem:
        document = found.document
        if found.number:
            raise OSError("it is a WARC archive; take a document out with hanenc explain ARCHIVE#N --save FILE")
        if self.in_place and (document.content_encoding or found.file.size is None):
            return Problem(found.file.path, "only a plain file can be converted in place; use --output")
        original = found.content(self.judging.max_document_bytes)
        model = judge_for(self.judging).model
        try:
            result = convert(
                original,
                document.content_type,
                url=document.url,
                repairing=self.repairing,
                is_page=is_page(found),
                model=model,
            )
        except ValueError as error:
            return Problem(found.file.path, f"not converted: {error}")
        data = result.text.removeprefix("\ufeff").encode("utf-8-sig") if self.with_bom else result.text.encode()
        warnings = self._warnings(result)
        done = Converted(found.name, warnings, bool(result.lost) or result.is_garbled, None)
        if (target := self._target(found)) is None:
            done.data = data
            return done
        if self.in_place and data == original:
            return done
        try:
            if refusal := self._refusal(found, target, warnings):
                return Problem(found.file.path, refusal)
            target.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(target, data)
        except OSError as error:
            return Problem(found.file.path, f"{target} can't be written: {error.strerror}")
        return done

    def _target(self, found: Found) -> Path | None:
        path = Path(found.file.path)
        if self.in_place:
            return path
        if self.output is None or self.roots is None:
            return self.output
        root = next(Path(root) for root in self.roots if path.is_relative_to(root))
        if root == path:
            inner = Path(path.name)
        else:  # as cp does it, several folders keep their names
            inner = Path(root.resolve().name if len(self.roots) > 1 else "") / path.relative_to(root)
        unzipped = re.sub(r"(?<=.)\.(gz|zst)$", "", inner.name) if found.document.content_encoding else inner.name
        return self.output / inner.with_name(unzipped)

    def _refusal(self, found: Found, target: Path, warnings: list[str]) -> str | None:
        if self.in_place:
            is_risky = warnings and not self.force
            return f"left as it is, though --force would convert it: {'; '.join(warnings)}" if is_risky else None
        if not target.is_file():
            return None
        if found.file.size is not None and target.samefile(found.file.path):
            return "the output is the input; to replace it, use --in-place"
        return None if self.force else f"{target} exists; to replace it, use --force"

    def _warnings(self, result: Conversion) -> list[str]:
        warnings, verdict = [], result.verdict
        if result.lost:
            warnings.append(f"{counted(result.lost, 'character')} lost, now U+FFFD")
        if result.is_garbled:
            warnings.append("some damage can't be repaired" if self.repairing else "the text is garbled: try --repair")
        if verdict.encoding and verdict.confidence < _DOUBTFUL:
            warnings.append(f"only {verdict.confidence:.0%} sure of {verdict.encoding}: see --content-type")
        return warnings
