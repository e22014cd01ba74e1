"""Split Chinese blocks, whose headings and list markers often have no surrounding space."""

import re
from collections.abc import Iterator

from beacon.criteria.headings import EXCLUSION, INCLUSION, UNKNOWN
from beacon.criteria.marks import BULLET_GLYPHS

HAN = re.compile(r"[\u3400-\u9fff]")
_SECTIONS = {
    **dict.fromkeys(["入选", "纳入", "入组", "选择", "入選", "納入"], INCLUSION),
    "排除": EXCLUSION,
    **dict.fromkeys(["剔除", "退出", "脱落", "中止", "终止", "入排"], UNKNOWN),
}
_ITEM_START = r"(?:^|(?<=[\s。；;：:]))"
_HEADING = re.compile(
    rf"{_ITEM_START}(?:[(（]?[一二三四五\d][、.．)）] ?)?[【\[]?(?:主要|受试者|患者|病例|研究)?的?"
    rf"(?P<section>{'|'.join(_SECTIONS)})(?:标准|標準|条件)(?:如下)?"
    r"(?:[】\]][：:]?| ?[：:]|[^\S\n]{0,9}$)",
    re.MULTILINE,
)
_MARKER = re.compile(
    rf"""(?P<circled>(?<![合足第和或、①-⑳])[①-⑳])
    | {_ITEM_START}(?:
        (?P<bracketed>[(（]\d{{1,2}}[)）][.、]?|[⑴-⒇])
      | (?P<half>\d{{1,2}}[)）][.、]?)
      | (?P<number>\d{{1,2}}(?:、|[.．](?!\d))|[⒈-⒛])
      | (?P<han>[(（]?[一二三四五六七八九十][、)）])
      | (?P<letter>[(（]?[a-h][.)）](?![a-z]))
      | (?P<bullet>[{BULLET_GLYPHS}·]|^[-*](?!\d)))""",
    re.VERBOSE | re.MULTILINE,
)


def is_chinese(text: str) -> bool:
    """Return whether `text` has more Han characters than Latin words."""
    han_count = 0 if text.isascii() else len(HAN.findall(text))
    return han_count > 0 and han_count > len(re.findall("[A-Za-z]+", text))


def split_chinese(text: str) -> Iterator[tuple[str, str]]:
    """Yield the section and the text of each criterion in `text`."""
    section, start = UNKNOWN, 0
    for heading in [*_HEADING.finditer(text), None]:
        for item in _split_items(text[start : heading.start() if heading else None]):
            if words := " ".join(item.split()):
                yield section, words
        if heading:
            section, start = _SECTIONS[heading["section"]], heading.end()


def _split_items(text: str) -> list[str]:
    """Split at markers of the first style. Other styles are children, and stay in their item."""
    markers = list(_MARKER.finditer(text))
    top_level = [marker for marker in markers if marker.lastgroup == markers[0].lastgroup]
    if not top_level:
        return text.splitlines()
    ends = [marker.start() for marker in top_level[1:]] + [len(text)]
    items = [text[marker.end() : end] for marker, end in zip(top_level, ends, strict=True)]
    return [*text[: top_level[0].start()].splitlines(), *items]
