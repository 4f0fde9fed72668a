"""From a target's bytes to text, whatever encoding it chose."""

from __future__ import annotations

#: With more to choose from, a line with one accent passes for Greek or Chinese.
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")


def decode(data: bytes) -> str:
    """The text in what a program printed. Bytes that fit no character become U+FFFD."""
    import chardet

    found = chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=len(data) + 1)
    # Output with many control characters, such as colour, is given no encoding.
    return data.decode(found["encoding"] or "utf-8", "replace")
