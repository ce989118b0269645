"""A document's text: as it stands, or with its garbling undone."""

from hanenc_core.encodings import BYTE_ORDER_MARK, decode_as
from hanenc_core.results import BytesLike, ContentType, Url, Verdict
from hanenc_core.scan._compiled import Model, analyze
from hanenc_core.steps import finished
from hanenc_core.transcript import Transcript


def decode(data: BytesLike, content_type: ContentType = None, *, url: Url = None, model: Model | None = None) -> str:
    """The text in `analyze`'s encoding, as a browser decodes it, without a byte order mark.

    Binary data has no encoding, and is read as UTF-8 with U+FFFD for what is not.
    """
    return judged_text(data, content_type, url, model, repairing=False)[1]


def repair(
    data: BytesLike | str, content_type: ContentType = None, *, url: Url = None, model: Model | None = None
) -> str:
    """The text with reversible garbling and mixed encodings undone. U+FFFD marks what was lost."""
    return judged_text(data, content_type, url, model, repairing=True)[1]


def judged_text(
    data: BytesLike | str,
    content_type: ContentType,
    url: Url,
    model: Model | None,
    *,
    repairing: bool,
    decoded: bool = False,
) -> tuple[Verdict, str]:
    """What `analyze` gives, and what `repair` or `decode` does, from one reading."""
    if repairing:
        transcript = transcribe(data, content_type, url, model, decoded)
        if (verdict := transcript.close()).status == "garbled":
            has_mark = data[:1] == BYTE_ORDER_MARK or (decoded and data[:3] == BYTE_ORDER_MARK.encode())
            return verdict, repaired_text(transcript, has_mark)
    else:
        verdict = analyze(data, content_type, url=url, model=model)
    if isinstance(data, str):
        return verdict, data
    return verdict, decode_as(bytes(data), verdict.encoding or "UTF-8").removeprefix(BYTE_ORDER_MARK)


def transcribe(
    data: BytesLike | str, content_type: ContentType, url: Url, model: Model | None, decoded: bool = False
) -> Transcript[list[bytes]]:
    transcript = Transcript(
        content_type, url=url, model=model, decoded=decoded or isinstance(data, str), new_store=list[bytes]
    )
    transcript.feed(data.encode("utf-8", "surrogatepass") if isinstance(data, str) else data)
    transcript.close()
    return transcript


def repaired_text(transcript: Transcript[list[bytes]], has_mark: bool) -> str:
    """Text that came decoded keeps its byte order mark, as it would any other character."""
    return "".join([BYTE_ORDER_MARK * has_mark, *finished(transcript.repaired())])
