"""Normalize trial ids and cohort names, and detect their placeholders."""

import re
import unicodedata
from functools import lru_cache

REGISTRY_ID = re.compile(
    r"(?i)(?:NCT|ISRCTN|ACTRN|ChiCTR|DRKS|UMIN|EUCTR) ?-?\d{6}[\w-]*|\d{4}-\d{6}-\d\d(?:-\w\w)?"
)
_NCT_ID = re.compile(r"(?i)(?:https?://\S+/)?NCT[ -]?(\d{8})")
_INVISIBLE = re.compile("[\u200b-\u200d\u2060\ufeff]")
_DASHES = str.maketrans("‐‒–—−", "-----")
_PLACEHOLDER = re.compile(
    r"(?:nct ?)?(?:|n ?[adr]|nan|nat|none|null|nil|unk|k ?a|s ?o|t ?b ?[acd]|x{2,}|0{4,}|9{8}|ref"
    r"|(?:.* )?(?:pending|unknown|missing|unregistered|unassigned|unavailable|undefined"
    r"|unspecified|awaited|blank|empty)(?: \D*)?|(?:not?|to be|awaiting|in progress)(?: \D*)?"
    r"|inconnu|unbekannt|keine?|aucun|ninguno|pendiente|desconocido|无|暂无|未注册|なし)"
)
_DITTO = re.compile(r"(?i)[\"“”〃]|''|ditto|idem|(?:same|(?:same )?as above|see above)|同上")
_COHORT_KIND = r"(?:cohort|arm|part|group|stratum|sub ?study|module)s?"
COHORT_LABEL = re.compile(rf"(?i)(?<![a-z]){_COHORT_KIND}[ _-]?(?:\d+[a-z]?|[a-z]\d?|i+)(?![a-z])")
_ALL_COHORTS = re.compile(
    r"(?i)(?:all|both|any|common|general|shared|overall|core|global)"
    rf"(?: (?:to all|{_COHORT_KIND}|patients|participants|subjects|criteria))*"
)
_COHORT_SEPARATOR = re.compile(r"[,;&/+|]|\b(?:and|or)\b")


@lru_cache(maxsize=256)
def is_placeholder(text: str) -> bool:
    """Return whether `text` is blank or stands for a missing value, as "N/A" and "TBD" do."""
    words = " ".join(re.findall(r"[^\W_]+", text.casefold()))
    return len(words) < 60 and bool(_PLACEHOLDER.fullmatch(words))


@lru_cache(maxsize=256)
def is_ditto(text: str) -> bool:
    """Return whether `text` refers to the cell above."""
    return bool(_DITTO.fullmatch(text))


@lru_cache(maxsize=256)
def parse_trial_id(text: str) -> str:
    """Return the id in `text`, with NCT ids spelt canonically, or "" for a placeholder."""
    text = _INVISIBLE.sub("", text).strip()
    if (nct := _NCT_ID.fullmatch(text)) and nct[1] not in ("00000000", "99999999"):
        return f"NCT{nct[1]}"
    return "" if is_placeholder(text) else text


@lru_cache(maxsize=256)
def make_id_key(trial_id: str) -> str:
    """Return a key that ignores the case, whitespace and dash type of `trial_id`."""
    if not trial_id.isascii():
        trial_id = unicodedata.normalize("NFKC", trial_id).translate(_DASHES)
    return "".join(trial_id.casefold().split())


@lru_cache(maxsize=256)
def parse_cohorts(text: str) -> frozenset[str]:
    """Return the keys of the cohorts that `text` lists; none if it applies to every cohort."""
    if is_placeholder(text) or _ALL_COHORTS.fullmatch(text):
        return frozenset()
    names = _COHORT_SEPARATOR.split(re.sub(rf"\b{_COHORT_KIND}", "", text.casefold()))
    keys = frozenset(filter(None, (re.sub(r"[\W_]+", "", name) for name in names)))
    is_list = all(len(key) <= 3 for key in keys)  # "A and B", but not "Head and neck"
    return keys if is_list else frozenset({make_id_key(text)})
