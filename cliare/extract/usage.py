"""Finds the usage lines of a page.

usage: weave show [--reverse]        SYNOPSIS
   or: weave show <row>                  orrery turn [OPTION]... DAYS
"""

from __future__ import annotations

import re

from cliare.extract.normalise import LINE_LIMIT, Line
from cliare.grammar.words import vocabulary

MOST_PATTERNS = 5000
PATTERN_LIMIT = 2 * LINE_LIMIT

_LABEL = re.compile(r"([^\s:<\[][^:<\[]{0,30}?) ?:(?:\s+|$)")
_USAGE_OF = re.compile(r"usage of (\S+(?: \S+)?):$", re.IGNORECASE)
_PROMPT = re.compile(r"^[$%>] +")
_DESCRIPTION = re.compile(r"\S( {2,}| # | [-–—] )(?:# )?(?=[^\W\d_][^\W\d_A-Z]*[ ,.']|[^\W\d_]+$)")
_REMARK = re.compile(r" \((?:same as|alias (?:for|of)|short for|equivalent to) [^()]{1,200}\)$")
_OPTION_ROW = re.compile(r"-\S.{0,60}?\S {2,}\S|-\w {2,}\S")
_SUMMARY = re.compile(r"[A-Z][a-z]+ (?:a|an|the) .{3,200}\.")
_NOTATION = re.compile(r"\[[^\]]*\]|<[^>]*>|\b[A-Z]{3,}\b")


def program_stem(word: str) -> str:
    """`/usr/bin/Tool.py` is `tool`."""
    name = word.rsplit("/", 1)[-1].lower().strip("'\"`:")
    return re.sub(r"\.(py|js|mjs|cjs|sh|rb|pl|jar|exe|phar)$", "", name)


def find_usage(lines: list[Line], names: frozenset[str]) -> tuple[list[str], set[int]]:
    """The text of each pattern, and the numbers of the lines that they take up."""
    patterns: list[str] = []
    used: set[int] = set()
    for number, line in enumerate(lines):
        if number in used or not line.text or len(patterns) > MOST_PATTERNS:
            continue
        first = _after_label(line, names, bool(patterns))
        if first is not None:
            end = _read_block(lines, number, first, names, patterns)
            used.update(range(number, end))
    if not patterns:
        _find_unlabelled(lines, names, patterns, used)
    return [text for text in map(_without_description, patterns) if text], used


def _after_label(line: Line, names: frozenset[str], seen_usage: bool) -> str | None:
    """What follows the label, if this line has one."""
    text = line.text
    if line.indent > 8 or text[0] == "-" or (seen_usage and line.indent > 2):
        return None
    if of := _USAGE_OF.match(text):
        return of[1] if "[" not in of[1] else ""
    labels = vocabulary("usage_labels")
    if text.lower() in labels and not text.islower():
        return ""
    if text[:6].lower() == "usage " and _starts_with_program(text[6:].lstrip(), names):
        return text[6:].lstrip()
    label = _LABEL.match(text)
    if not label:
        return None
    rest = text[label.end() :]
    words = label[1].lower().split()
    if label[1].lower() in labels or (len(words) == 2 and words[-1] == "usage"):
        return rest
    # In a language that we have no word for, the notation gives the line away.
    is_example = not vocabulary("headings", "examples").isdisjoint(words)
    is_message = not vocabulary("message_labels").isdisjoint(words)
    if seen_usage or is_example or is_message or len(words) > 3 or program_stem(label[1]) in names:
        return None
    brackets = re.match(r"[\w./-]+(?: [\w:-]+){0,4} (\[[^\]]+\]|<[^>]+>)", rest)
    return rest if brackets and line.indent < 2 and rest[0].islower() else None


def program_words(text: str, names: frozenset[str]) -> int:
    """How many leading words are the program's name. `tool-x` may call itself `tool x`."""
    words = text[:200].split()[:2]
    if len(words) == 2 and f"{program_stem(words[0])}-{words[1]}" in names:
        return 2
    return int(bool(words) and program_stem(words[0]) in names)


def _starts_with_program(text: str, names: frozenset[str]) -> bool:
    return program_words(_PROMPT.sub("", text[:200]), names) > 0


def _read_block(
    lines: list[Line], start: int, first: str, names: frozenset[str], patterns: list[str]
) -> int:
    """Append the block's patterns and return the number of the line after it."""
    block: list[str] = [_PROMPT.sub("", first, count=1)] if first else []
    label = lines[start]
    column = label.indent + len(label.text) - len(first)
    end = start + 1
    after_blank = False
    for number in range(start + 1, len(lines)):
        line = lines[number]
        if not line.text:
            if after_blank and block:
                break
            after_blank = True
            continue
        text = line.text[2:].lstrip() if _PROMPT.match(line.text) else line.text
        leader = block[0].split()[0] if block else None
        alternative = _LABEL.match(text) or re.match(r"(\w+) +", text)
        if alternative and alternative[1].lower() in vocabulary("usage_alternatives") and block:
            text = text[alternative.end() :]
            if text and text.split()[0] != leader and not _starts_with_program(text, names):
                break
            block.append(text)
        elif not block:
            if _OPTION_ROW.match(text) or (text.endswith(":") and line.indent <= label.indent):
                break
            block.append(text)
            column = line.indent
        elif text.split()[0] == leader or _starts_with_program(text, names):
            if _is_sentence(text) or (line.indent < min(column, 1) and first):
                break
            block.append(text)
        elif first and re.match(r"[a-z][\w-]* +-{1,2} \w", text):  # a command and what it does
            break
        elif _is_verb_row(block, text) and line.indent > column:
            block.append(f"{leader} {text}")
        elif (
            after_blank
            or _OPTION_ROW.match(text)
            or text.endswith(":")
            or (text[0] == "-" and line.indent < column)
        ):
            break
        elif _continues(block[-1], text, line.indent + bool(first) > column):
            if len(block[-1]) > PATTERN_LIMIT:
                break  # the rest is counted as unread
            block[-1] += " " + text
        elif text[0] == "(":  # a remark on the pattern above
            pass
        elif (
            line.indent <= label.indent
            or (first and _is_sentence(text))
            or (first and line.indent < column)
        ):
            break
        after_blank = False
        end = number + 1
    patterns += filter(None, block)
    return end


def _is_verb_row(block: list[str], text: str) -> bool:
    """Under a program that stands with its flags alone, each line may start with a command.

    kiln [--oven <id>]
        load <batch> [--glazed]
    """
    has_only_flags = re.fullmatch(r"\S+(?: \[-.*\])?", block[0])
    is_closed = block[-1].count("[") == block[-1].count("]")
    return bool(has_only_flags and is_closed and re.match(r"[a-z][\w-]+ (?:<\w|\[[-<])", text))


def _continues(pattern: str, text: str, indented: bool) -> bool:
    if pattern.count("[") > pattern.count("]") or pattern.count("{") > pattern.count("}"):
        return True
    has_column = " | " in text[:12] and text[0] not in "[({"
    if _without_description(pattern) != pattern or has_column:
        return text[0] == "|"
    if text[0] == "(" and reads_as_prose(text):
        return False
    if text[0] == "-":  # an option row has a description, or a second spelling
        return indented and " " in pattern and not re.match(r"\S+,|\S+ [A-Z][a-z]+ ", text)
    return text[0] in "[<({|." or (indented and not _is_sentence(text))


def reads_as_prose(text: str) -> bool:
    bare = re.sub(r"<[^<>]*>|\[[^\[\]]*\]|\"[^\"]*\"|'[^']*'", "", text).replace("(", " ")
    return sum(word in vocabulary("prose") for word in bare.split()) >= 2


def _is_sentence(text: str) -> bool:
    head = _without_description(text)
    if reads_as_prose(head):
        return True
    if _NOTATION.search(head) and not head.endswith(tuple(f"{c}." for c in "aeiousdnrtyg")):
        return bool(re.match(r"[A-Z][a-z]+ [a-z]+ ", head))
    words = head.split()
    ends = head.endswith(".") and not head.endswith("..")
    return ends or len(words) > 6 or (len(words) > 1 and bool(re.match(r"[A-Z][a-z]", head)))


def _without_description(text: str) -> str:
    text = _REMARK.sub("", text) if text.endswith(")") else text
    if sentence := re.search(r"[>\]]: [a-z]+ [a-z]+ ", text):  # `tool <file>: what it does`
        return text[: sentence.start() + 1]
    for found in _DESCRIPTION.finditer(text):
        head = text[: found.start(1)]
        if head.count("[") == head.count("]") and (" " in head or found[1] != "  "):
            return head
    return text


def _find_unlabelled(
    lines: list[Line], names: frozenset[str], patterns: list[str], used: set[int]
) -> None:
    """Some pages open with the pattern itself: `tool build <target> [options]`."""
    filled = [(number, line) for number, line in enumerate(lines[:12]) if line.text]
    for position, (number, line) in enumerate(filled[:3]):
        under_banner = position == 1 and line.text.split()[0] == filled[0][1].text.split()[0]
        known = under_banner or _starts_with_program(line.text, names)
        if line.indent > 2 or not (known or position == 0) or _is_sentence(line.text):
            continue
        text = _PROMPT.sub("", line.text, count=1) if " [-" in line.text else line.text
        if re.match(r"\S+ \[[a-z ]+\]: ", text):  # the tag of a message
            continue
        words = re.fullmatch(r"[\w./-]+((?: [a-z][\w:-]*){0,4})( [\[<].*| --\w+=\S+)?", text)
        below = lines[number + 1].text if number + 1 < len(lines) else line.text
        alone = not below or below.split()[0] == line.text.split()[0]
        has_rows = any(other.text.startswith("-") for other in lines[number:200])
        has_prose = any(
            reads_as_prose(other.text) or _SUMMARY.fullmatch(other.text) for _, other in filled
        )
        titles = known and alone and position == 0 and (has_rows or has_prose)
        if words and (titles or (words[2] and (known or has_rows))):
            used.update(range(number, _read_block(lines, number, line.text, names, patterns)))
            return
