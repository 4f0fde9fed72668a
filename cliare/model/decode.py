"""From bytes to text, in whatever encoding a target or another program wrote them."""

from __future__ import annotations

#: With more to choose from, a line with one accent passes for Greek or Chinese.
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")


def decode(data: bytes) -> str:
    """Gives the text in the bytes. Those that fit no character become U+FFFD."""
    return data.decode(encoding_in(data), "replace")


def encoding_in(data: bytes) -> str:
    import chardet

    found = chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=len(data) + 1)
    # Output with many control characters, such as colour, is given no encoding.
    return found["encoding"] or "utf-8"
