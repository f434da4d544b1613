"""Take off what stands before every line of a plan: quote marks, comment marks, a log's timestamps.

Every form has a line that is known from its first character. What stands before that is the prefix.
"""

import re

from explainer.read.page import lines_matching

_PREFIXED_LANDMARK = r"""(?x)(?P<prefix>.{0,160}?)(?<![\w.])(?:
        (?P<graph>RETURN\s*$)
      | 1\)\s+RETURN\s*:
      | Estimated\s+Cost\s+=\s+[\d.,]+\s*$
      | LC\s+RC\s+OP\s+OPERATOR
      | \d+\s+\.\s+\d+\s+root\s
      | ROOT\s+=+\s+SEQ_NO
      | (?=.{0,900}\bSEQ_NUM\b)[A-Z_(][A-Z_()\s]*+$
    )"""
_LANDMARK_WORDS = (r"RETURN\b", "OPERATOR", "SEQ_NO", "root", "Estimated Cost")
_UNPREFIXED = ("RETURN", "1) RETURN")
_FIRST_ID = r"\(\s*1\)\s*$"
# A plan that was typed into a session as a comment is not that session's output.
ECHOED_COMMENT = r"(?:>>|\+>|SQL>)\s*--"


def strip_prefixes(lines: list[str], distinct_lines: str) -> None:
    marked = lines_matching(distinct_lines, *_LANDMARK_WORDS)
    suspects = {line for line in marked if not line.lstrip().startswith(_UNPREFIXED) and _landmark(line)}
    candidates = [index for index, line in enumerate(lines) if line in suspects] if suspects else []
    done = 0
    for index in candidates:
        if index >= done and (pattern := _prefix_at(lines, index)):
            done = _strip_run(lines, index, pattern, done)


def _landmark(line: str) -> re.Match[str] | None:
    return re.match(_PREFIXED_LANDMARK, line.lstrip()[:4000])


def _prefix_at(lines: list[str], index: int) -> re.Pattern[str] | None:
    landmark = _landmark(lines[index])
    prefix = landmark["prefix"].strip() if landmark else ""
    if not landmark or not prefix or re.match(ECHOED_COMMENT, prefix):
        return None
    following = [line for line in lines[index + 1 : index + 5] if line.strip()]
    if landmark["graph"] and not any(re.search(_FIRST_ID, line) for line in following):
        return None
    parts = re.findall(r"\d+|\s+|.", prefix)
    pattern = re.compile(
        r"\s*" + "".join(r" *+\d+" if p.isdigit() else r"\s*+" if p.isspace() else re.escape(p) for p in parts)
    )
    return pattern if following and pattern.match(following[0]) else None


def _strip_run(lines: list[str], index: int, pattern: re.Pattern[str], floor: int) -> int:
    """Strip the unbroken run of prefixed lines around `index`, and return where it ends."""

    def belongs(line: str) -> bool:
        return bool(pattern.match(line)) or not line.strip()

    start = end = index
    while start > floor and belongs(lines[start - 1]):
        start -= 1
    while end < len(lines) and belongs(lines[end]):
        end += 1
    run = [line[match.end() :] if (match := pattern.match(line)) else "" for line in lines[start:end]]
    gap = all(line[:1] in " \t" for line in run)
    lines[start:end] = [line[1:] for line in run] if gap else run
    return end
