"""A document's text, for the commands that learn from it or index it."""

from dataclasses import dataclass

from msgspec import Struct

from consumer.cli.judging import judge_for
from consumer.files.reading import Found
from consumer.settings import Judging
from hanenc_core import Verdict
from hanenc_core.content_type import media_type
from hanenc_core.markup import is_markup, visible_text
from hanenc_core.text import judged_text

_PAGE_SUFFIXES = (".htm", ".html", ".shtml", ".xhtml", ".xml")


class Text(Struct):
    name: str
    text: str
    """Empty for binary data."""
    verdict: Verdict


@dataclass(frozen=True)
class TextReader:
    judging: Judging
    repairing: bool
    visible_only: bool

    def __call__(self, found: Found) -> Text:
        data, content_type = found.content(self.judging.max_document_bytes), found.document.content_type
        model = judge_for(self.judging).model
        verdict, text = judged_text(data, content_type, found.document.url, model, repairing=self.repairing)
        text = text if verdict.encoding else ""
        if self.visible_only and is_markup(text, is_page(found)):
            text = visible_text(text)
        return Text(found.name, text, verdict)


def is_page(found: Found) -> bool:
    """Whether its Content-Type, or else its name, says HTML or XML."""
    if (media := media_type(found.document.content_type or "")).essence:
        return media.is_markup
    return found.file.path.lower().endswith(_PAGE_SUFFIXES)
