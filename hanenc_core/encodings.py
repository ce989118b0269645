"""Decodes a document's bytes to the text that users get."""

import codecs

from hanenc_core.registry import BY_NAME


def decode_as(data: bytes | memoryview, name: str) -> str:
    """Decodes as a browser does, with U+FFFD for what is undecodable. The encoding's own byte order mark is kept."""
    encoding = BY_NAME[name]
    if name.startswith("UTF") or not encoding.in_browsers:
        return str(data, encoding.codec, "replace")
    import turbohtml.detect  # noqa: F401  Registers the WHATWG codecs; slow to import, and detection needs none.

    return bytes(data).removeprefix(codecs.BOM_UTF8).decode(f"whatwg-{name}")
