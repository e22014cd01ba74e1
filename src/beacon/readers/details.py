"""Trial details, such as title and phase, normalized across registries."""

import re
from collections.abc import Mapping
from functools import lru_cache

from beacon.text.dates import format_iso_date

DETAILS = ("title", "status", "phase", "min_age", "max_age", "sex", "url", "updated")
_URL_TEMPLATES = {
    r"(NCT\d{8})": "https://clinicaltrials.gov/study/{}",
    r"(ISRCTN\d{8})": "https://www.isrctn.com/{}",
    r"(?:EUCTR)?(\d{4}-\d{6}-\d\d)(?:-[A-Z]{2})?": (
        "https://www.clinicaltrialsregister.eu/ctr-search/search?query=eudract_number:{}"
    ),
    r"((?:ACTRN|ChiCTR|DRKS|IRCT|PACTR|TCTR|KCT|JPRN-|CTRI/|RBR-)[\w/-]{5,30})": (
        "https://trialsearch.who.int/Trial2.aspx?TrialID={}"
    ),
}
_HTTPS = re.compile(r"https://[^\s<>\"\\]+")
_MISSING_VALUES = {"n/a", "na", "null", "none", "nan", "-"}


def normalize_details(trial_id: str, values: Mapping[str, str]) -> dict[str, str]:
    """Return all `DETAILS` of the trial `trial_id` from its raw `values`, "" for missing ones."""
    details = dict.fromkeys(DETAILS, "")
    for name, cell in values.items():
        if cell and (text := " ".join(cell.split())).lower() not in _MISSING_VALUES:
            details[name] = text
    return details | {
        "status": _expand_code(details["status"]),
        "phase": "/".join(map(_expand_code, re.split("[|/]", details["phase"]))),
        "sex": _expand_code(details["sex"]),
        "url": _resolve_url(trial_id, details["url"]),
        "updated": format_iso_date(details["updated"]),
    }


@lru_cache(maxsize=256)
def _expand_code(code: str) -> str:
    """Convert EARLY_PHASE1 to "Early phase 1". Words and Roman numerals are unchanged."""
    if not code.isupper() or set(code) <= set("IV_"):
        return code
    return re.sub(r"(?<=E)(?=\d)|_", " ", code).capitalize()


def _resolve_url(trial_id: str, url: str) -> str:
    """Accept only an https `url`, since pages and spreadsheets render it as a link."""
    if _HTTPS.fullmatch(url):
        return url
    for pattern, template in _URL_TEMPLATES.items():
        if match := re.fullmatch(pattern, trial_id, re.ASCII):
            return template.format(match[1])
    return ""
