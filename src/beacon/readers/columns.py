"""Map the columns of a table to roles by their names."""

import re
from collections.abc import Iterator, Mapping, Sequence

from beacon.errors import BeaconError
from beacon.readers.cells import SIDES
from beacon.readers.options import DOWNLOAD_ADVICE, NoCriteriaError, ReaderOptions
from beacon.readers.registries import LAYOUTS
from beacon.readers.sections import parse_exact_section, split_section_name

# In order of precedence. Names are compared without case, spaces or punctuation.
ALIASES = {
    "text": "statement criterion sentence study_and_condition statement_text criterion_text "
    "criteria_text eligibility_criterion statements sentences texts",
    "criteria": "eligibility_criteria eligibility criteria_textblock eligibility_text "
    "inclusion_exclusion_criteria inclusion_and_exclusion_criteria eligibility_criteria_text "
    "key_inclusion_and_exclusion_criteria",
    **{
        side: f"{side}_criteria key_{side}_criteria principal_{side}_criteria {side}s "
        f"main_{side}_criteria participant_{side}_criteria {side}_criteria_text {side}_text "
        f"{side}_criteria_list {side}_list criteria_{side} eligibility_{side} {side}_criterion "
        f"{side[:3]}_criteria {side[:4]}_criteria {side[:5]}sive_criteria {side[:4]} {chinese}"
        for side, chinese in zip(SIDES, ["纳入标准 入选标准", "排除标准"], strict=True)
    },
    "label": "labels eligible is_eligible class target y",
    "condition": "conditions disease diseases condition_name indication diseases_list "
    "health_condition health_conditions medical_condition medical_conditions",
    "trial_id": "nct_id nct_number nct_no nct trial_number study_id trial registration_number "
    "eudract_number isrctn actrn eudract eudract_no eu_ct_number ct_number main_id "
    "clinicaltrials_gov_id clinicaltrials_gov_identifier nct_identifier nct_code "
    + " ".join(
        f"{noun}_{suffix}"
        for suffix in ("id", "identifier", "number", "no", "nr", "num", "code", "ref", "reference")
        for noun in ("trial", "study", "protocol", "registry", "registration", "irb")
    )
    + " protocol study trial_name study_name protocol_name acronym trial_acronym study_acronym "
    "essai étude protocole studie studien_id studiennummer protokoll estudio ensayo protocolo "
    "注册号 登记号 试验编号 方案编号",
    "cohort": "cohorts arm arms cohort_name cohort_id cohort_label arm_name arm_id arm_label "
    "study_cohort study_arm treatment_arm trial_arm study_part trial_part study_group "
    "treatment_group patient_group substudy cohort_arm arm_cohort cohorte kohorte bras 队列",
    "version": "protocol_version version_number version_no record_version criteria_version "
    "amendment amendment_number amendment_no protocol_amendment revision rev ver tivers 版本",
    "section": "criterion_type criteria_type inclusion_exclusion i_e_type inc_exc incl_excl "
    "in_ex inclusion_or_exclusion eligibility_type section_name section_type iecat",
    "date": "first_posted first_posted_date study_first_posted study_first_posted_date "
    "study_first_post_date protocolSection.statusModule.studyFirstPostDateStruct.date "
    "first_submitted study_first_submitted_date first_received registration_date "
    "date_registration3 date_registration start_date study_start_date",
    "title": "brief_title public_title study_title official_title scientific_title",
    "status": "overall_status recruitment_status study_status trial_status",
    "phase": "phases",
    "min_age": "minimum_age inclusion_agemin",
    "max_age": "maximum_age inclusion_agemax",
    "sex": "gender inclusion_gender",
    "url": "study_url web_address link",
    "updated": "last_update_posted last_update_posted_date last_update_post_date last_updated "
    "last_update last_update_submitted_date last_refreshed_on updated_at updated_on date_updated "
    "update_date last_updated_date last_update_date last_modified modified date_modified "
    "modified_date last_changed last_changed_date last_edited revised last_revised revision_date "
    "version_date amendment_date protocol_date effective_date as_of snapshot_date download_date",
}
_TEXT_ROLES = {"text", "criteria", *SIDES}
_PATH_END = re.compile(r"\A[\w./]*[./](\w+)\Z")
_PATH_END_ROLES = ("criteria", *SIDES, "condition", "trial_id")


def _normalize_name(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold()) or name


def _iter_flattened_names(role: str) -> Iterator[str]:
    """Yield the column names of a registry's nested field: its path and that path's suffixes."""
    for layout in LAYOUTS.values():
        for keys in (path.split(".") for path in layout.paths.get(role, ())):
            yield from (".".join(keys[start:]) for start in range(len(keys) - 1))


_NORMALIZED_ALIASES = {
    role: list(map(_normalize_name, (role, *names.split(), *_iter_flattened_names(role))))
    for role, names in ALIASES.items()
}


def check_column_options(columns: Mapping[str, str]) -> None:
    """Validate `columns`, a user's mapping of roles to column names.

    Raises:
        BeaconError: If a role is unknown, or one column has two roles.
    """
    if unknown := sorted(set(columns) - set(ALIASES)):
        raise BeaconError(f"Unknown column role {unknown[0]!r}. Use one of {', '.join(ALIASES)}.")
    if len(set(columns.values())) < len(columns):
        raise BeaconError(f"One column is given two roles in {dict(columns)}. Give each its own.")


def find_column(header: Sequence[str], name: str) -> int | None:
    """Return the index of `name` in `header` or None, ignoring case and punctuation if needed."""
    if name in header:
        return header.index(name)
    return next(
        (
            index
            for index, cell in enumerate(header)
            if _normalize_name(cell) == _normalize_name(name)
        ),
        None,
    )


def find_columns(header: Sequence[str], names: Sequence[str]) -> list[int]:
    """Return the index in `header` of each of `names` that it has."""
    return [index for name in names if (index := find_column(header, name)) is not None]


def find_id_columns(header: Sequence[str]) -> list[int]:
    """Return the index of every column in `header` that is named like a trial id."""
    return [
        index
        for index, name in enumerate(header)
        if _normalize_name(name) in _NORMALIZED_ALIASES["trial_id"]
    ]


def map_column_roles(header: Sequence[str], columns: Mapping[str, str]) -> dict[str, int]:
    """Map roles to column indices.

    Args:
        header: The column names.
        columns: The user's column name for some roles, which overrides the aliases.

    Returns:
        The index of each role that `header` has. Of the text roles, it holds only `text`, or
        `criteria`, or `inclusion` and `exclusion`.
    """
    explicit = {role: find_column(header, name) for role, name in columns.items()}
    roles = {role: index for role, index in explicit.items() if index is not None}
    cells = list(enumerate(header))[::-1]  # so that the first of equal names wins
    by_name = {_normalize_name(cell): index for index, cell in cells}
    by_name |= {_normalize_name(role): header.index(role) for role in ALIASES if role in header}
    by_path_end = {
        _normalize_name(end[1]): index for index, cell in cells if (end := _PATH_END.search(cell))
    }
    for indices, candidate_roles in ((by_name, tuple(ALIASES)), (by_path_end, _PATH_END_ROLES)):
        for role in candidate_roles if indices else ():
            matches = (indices[key] for key in _NORMALIZED_ALIASES[role] if key in indices)
            index = next((index for index in matches if index not in roles.values()), None)
            if index is not None:
                roles.setdefault(role, index)
    roles = _find_other_sides(header, roles) | roles
    # Beside a text column, a bare `inclusion` is mostly a flag.
    is_pair = all(side in roles and "criteria" in header[roles[side]].lower() for side in SIDES)
    kinds = [SIDES] * is_pair + [("text",), ("criteria",), SIDES]
    kind = next((k for names in (columns, roles) for k in kinds if set(k) & set(names)), ())
    return {role: index for role, index in roles.items() if role in kind or role not in _TEXT_ROLES}


def _find_other_sides(header: Sequence[str], roles: Mapping[str, int]) -> dict[str, int]:
    """Complete a pair of columns from names that are not aliases, such as "Non-inclusion"."""
    sides: dict[str, int] = {}
    for index, name in enumerate(header):
        is_partner = "crit" in name.lower() and not roles.keys().isdisjoint(SIDES)
        side = split_section_name(name)[0] if is_partner else parse_exact_section(name)
        if side in SIDES and index not in roles.values():
            sides.setdefault(side, index)
    return sides if all(side in sides or side in roles for side in SIDES) else {}


def has_text(roles: Mapping[str, int]) -> bool:
    """Return whether `roles` includes a column of statements or criteria."""
    return not _TEXT_ROLES.isdisjoint(roles)


def describe_header(header: Sequence[str]) -> str:
    """Return the first names in `header`, quoted and truncated for an error message."""
    names = [repr(name[:30]) for name in header if name.strip()]
    return ", ".join(names[:12] + ["..."] * (len(names) > 12)) or "none"


def create_missing_text_error(header: Sequence[str], options: ReaderOptions) -> BeaconError:
    """Return the error for a `header` that lacks the text column that `options` needs."""
    if all(find_column(header, name) is not None for name in ("NCT Number", "Study Title")):
        return NoCriteriaError(
            f"{options.name}: no criteria column: the ClinicalTrials.gov CSV export leaves the "
            f"eligibility criteria out. {DOWNLOAD_ADVICE}"
        )
    requested = next((name for role, name in options.columns.items() if role in _TEXT_ROLES), None)
    return options.create_error(
        f"no {f'column {requested!r}' if requested else 'text or criteria column'} (found "
        f"{describe_header(header)}). Name the column 'text' if it holds one statement a row, "
        "or 'criteria' if it holds whole criteria blocks, or give --column criteria=NAME."
    )
