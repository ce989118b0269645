"""A document rewritten for UTF-8, with an account of what that cost."""

import codecs

from msgspec import Struct

from hanenc_core.encodings import BYTE_ORDER_MARK
from hanenc_core.markup import declarations, declaring_utf8, is_markup
from hanenc_core.results import BytesLike, Url, Verdict
from hanenc_core.scan._compiled import Model, analyze, analyze_decoded
from hanenc_core.text import judged_text, repaired_text, transcribe

DOUBTFUL = 0.9
"""Below this confidence, text is not rewritten without a word."""
_REPLACEMENT = "\N{REPLACEMENT CHARACTER}"


class Conversion(Struct, frozen=True):
    text: str
    verdict: Verdict
    """On the original."""
    lost: int
    """How many more U+FFFD the text has than the original spelt out."""
    is_garbled: bool
    """Whether damage remains."""


def convert(
    data: BytesLike,
    content_type: str | None = None,
    *,
    url: Url = None,
    repairing: bool = False,
    is_page: bool = False,
    model: Model | None = None,
) -> Conversion:
    """The text, with the declarations of HTML and XML corrected. Raises ValueError for binary data.

    `is_page` says that it is markup even if it does not open with a tag.
    """
    data = bytes(data)
    verdict, text = judged_text(data, content_type, url, model, repairing=repairing)
    if verdict.status == "binary":
        raise ValueError("it is binary data, not text")
    encoding, is_garbled = verdict.encoding or "UTF-8", verdict.status == "garbled"
    if repairing and is_garbled:
        is_garbled = analyze(text, content_type, url=url, model=model).status == "garbled"
    if is_markup(text, is_page):
        text = declaring_utf8(text)
        if verdict.stage == "bom" and not text.startswith("<?xml") and not any(declarations(text)):
            text = BYTE_ORDER_MARK + text  # it is all that tells a browser the encoding
    is_unicode = encoding.startswith(("UTF", "gb18030"))
    spelt_out = data.count(_REPLACEMENT.encode(encoding)) if is_unicode and _REPLACEMENT in text else 0
    return Conversion(text, verdict, max(text.count(_REPLACEMENT) - spelt_out, 0), is_garbled)


def convert_value(
    value: bytes, is_decoded: bool, content_type: str | None, url: Url, model: Model | None, repairing: bool
) -> tuple[Verdict, str | None]:
    """The verdict on a table's field, and its new text. That is None if it stays as it is, as binary data does."""
    if is_decoded and not repairing:
        return analyze_decoded(value, url, model), None
    if is_decoded:
        transcript = transcribe(value, None, url, model, decoded=True)
        if (verdict := transcript.close()).status != "garbled":
            return verdict, None
        text = repaired_text(transcript, value.startswith(codecs.BOM_UTF8))
    else:
        try:
            result = convert(value, content_type, url=url, repairing=repairing, model=model)
        except ValueError:
            return analyze(value, content_type, url=url, model=model), None
        verdict, text = result.verdict, result.text
    return verdict, None if text.encode() == value else text
