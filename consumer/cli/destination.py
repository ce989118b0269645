"""Where `hanenc convert` writes each file's copy, and when it must not."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from consumer.files.compression import without_compression_suffix
from consumer.files.drafts import drafted
from consumer.files.output import counted
from consumer.files.walk import File, Problem, name_of


class Refusal(OSError):
    """A copy that is not to be written. The message says why."""


@dataclass(frozen=True)
class Destination:
    force: bool
    in_place: bool
    output: Path | None
    roots: tuple[str, ...] | None
    """The paths given, if `output` is a folder that mirrors them."""

    def target(self, file: File, is_decompressed: bool) -> Path | None:
        """None is standard output."""
        path = Path(file.path)
        if self.in_place:
            return path
        if self.output is None or self.roots is None:
            return self.output
        root = next(Path(root) for root in self.roots if path.is_relative_to(root))
        if root == path:
            inner = Path(path.name)
        else:  # as cp does it, several folders keep their names
            inner = Path(root.resolve().name if len(self.roots) > 1 else "") / path.relative_to(root)
        return self.output / (inner.with_name(without_compression_suffix(inner.name)) if is_decompressed else inner)

    def one_to_a_target(self, files: Iterable[File | Problem], decompresses: bool) -> Iterator[File | Problem]:
        """Of files that would be written over each other, as p.html and p.html.gz would, only the first is."""
        owners: dict[str, str] = {}
        for file in files:
            if isinstance(file, File) and self.roots and not self.in_place:
                targets = {str(self.target(file, False)), str(self.target(file, decompresses))}
                if taken := targets & owners.keys():
                    shared = f"{name_of(owners[min(taken)])} is written to {name_of(min(taken))}"
                    yield Problem(file.path, f"not converted, since {shared}; convert it by itself, to another name")
                    continue
                owners |= dict.fromkeys(targets, file.path)
            yield file

    @contextmanager
    def writing(self, file: File, target: Path, warnings: list[str]) -> Iterator[BinaryIO]:
        """Raises `Refusal`, also at its end, as `warnings` may grow until then."""
        if not self.in_place and target.is_file():
            if file.size is not None and target.samefile(file.path):
                raise Refusal("the output is the input; to replace it, use --in-place")
            if not self.force:
                raise Refusal(f"{target} exists; to replace it, use --force")
        if self.in_place and (others := target.stat().st_nlink - 1):
            warnings.append(f"{counted(others, 'other hard link')} to it would keep the old bytes")
        self._check_risk(warnings)
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            with drafted(target) as draft:
                yield draft
                self._check_risk(warnings)
        except OSError as error:
            if error.errno is None:
                raise
            raise Refusal(f"{target} can't be written: {error.strerror}") from None

    def _check_risk(self, warnings: list[str]) -> None:
        if self.in_place and warnings and not self.force:
            raise Refusal(f"left as it is, though --force would convert it: {'; '.join(warnings)}")
