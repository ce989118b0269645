"""Text from documents and file names, made safe to print."""

from rich.text import Text


def plain(text: object, style: str = "") -> Text:
    """As rich text in which neither markup nor control characters have any effect."""
    return Text("".join(char if char.isprintable() else ascii(char)[1:-1] for char in str(text)), style)
