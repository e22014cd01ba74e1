from types import SimpleNamespace

import pandas as pd
import pytest
from playwright.sync_api import expect

from beacon.reporting.queue import write_queue

MARKUP = "</script><img src=x onerror=alert(1)><b>bold</b>"
BRAIN = [
    "Known brain metastases",
    "Untreated metastasis to the brain",
    "Symptomatic cerebral mets",
    "Active CNS metastases",
]
OTHERS = ["Brain injury", "Bone metastases", "Adrenal failure", "Renal failure", "Known NSCLC"]
OTHERS += ["Hepatitis B", "Hepatitis C, or a lack of the vitamin called B", "< 21 years of age"]


def create_row(text, trial_id="LOCAL-1", section="exclusion", probability=0.1, **columns):
    decision = "eligible" if probability >= 0.5 else "not_eligible"
    fields = {"trial_id": trial_id, "condition": "Breast Cancer", "section": section, "text": text}
    return fields | columns | {"probability": probability, "decision": decision}


@pytest.fixture
def open_queue(page, tmp_path):
    def open_page(rows, ranked=False, labels=("not_eligible", "eligible")):
        preparation = SimpleNamespace(
            disease="breast cancer",
            is_target=lambda condition, _: condition == "Breast Cancer",
            labels=labels,
            has_own_labels=labels[1] != "eligible",
        )
        record = SimpleNamespace(variant="m3", demo=False, preparation=preparation)
        write_queue(record, rows, 0.5, False, tmp_path / "queue.html", ranked)
        page.goto((tmp_path / "queue.html").as_uri())
        return page

    return open_page


def get_column(page, name="text"):
    return page.locator(f"tbody td.{name}").all_inner_texts()


def search_texts(page, query):
    page.get_by_label("Search").fill(query)
    return get_column(page)


def test_screen_html_escapes_markup(workspace, study, page):
    pd.DataFrame(
        [("A", "Breast Cancer", section, MARKUP) for section in ("inclusion", "exclusion")]
        + [("B", "Breast Cancer", "", "Adults")],
        columns=["trial_id", "condition", "section", "text"],
    ).assign(brief_title="A title").to_csv(workspace.directory / "rows.csv", index=False)
    model = study.get_stored_path("06*/base/m3/seed_42/model")
    workspace.run_cli("screen", "rows.csv", "--model", model, "--html", "queue.html")
    page.goto((workspace.directory / "queue.html").as_uri())
    expect(page.get_by_text("A title").first).to_be_visible()
    assert search_texts(page, "BOLD") == [MARKUP] * 2
    assert page.locator("tbody img, td.text b").count() == 0
    page.get_by_label("Disagreements only").check()
    assert get_column(page) == [MARKUP]  # one text under both headings must disagree with one
    page.get_by_label("Disagreements only").uncheck()
    page.get_by_label("Section").select_option("unknown")
    assert search_texts(page, "") == ["Adults"] and "unvalidated" in get_column(page, "reading")[0]


def test_search_matches_word_forms_and_synonyms(open_queue):
    rows = [create_row(text, f"T{n // 2}") for n, text in enumerate(BRAIN + OTHERS)]
    page = open_queue([*rows, create_row("Adults", "T9", condition="Brain Metastases")])
    assert search_texts(page, "brain metastases") == BRAIN
    assert page.locator("tbody tr").nth(2).locator("mark").all_inner_texts() == ["cerebral", "mets"]
    expect(page.get_by_role("status")).to_contain_text("4 of 13 statements, in 2 of 7 trials")
    assert search_texts(page, "untreated brain metastases") == BRAIN[1:2]
    assert search_texts(page, '"brain metastases"') == BRAIN[:1]
    assert search_texts(page, "kidney") == ["Renal failure"]
    assert search_texts(page, "lung cancer") == ["Known NSCLC"]
    assert search_texts(page, "hepatitis b") == ["Hepatitis B"]
    assert search_texts(page, "sympto") == BRAIN[2:3]
    assert search_texts(page, "injuries") == ["Brain injury"]
    assert search_texts(page, "<") == ["< 21 years of age"]
    assert search_texts(page, "(constructor") == []
    page.get_by_label("Condition or title").fill("brain")
    assert search_texts(page, "") == ["Adults"]


def test_ranked_queue_shows_whole_trial_in_input_order(open_queue):
    rows = [create_row("First", probability=0.2), create_row("Second", probability=0.9)]
    rows += [create_row("Other", "LOCAL-10"), create_row("Linked", "NCT00000001", title="A title")]
    page = open_queue(rows, ranked=True)
    assert get_column(page)[:2] == ["Second", "First"]
    link = page.get_by_role("link", name="NCT00000001")
    assert link.get_attribute("href") == "https://clinicaltrials.gov/study/NCT00000001"
    expect(page.get_by_text("A title")).to_be_visible()
    page.get_by_role("button", name="Whole trial LOCAL-1", exact=True).click()
    assert get_column(page) == ["First", "Second"]
    page.go_back()
    expect(page.locator("td.text")).to_have_text(["Second", "First", "Other", "Linked"])
    page.get_by_role("button", name="Probability").click()
    assert get_column(page, "probability") == ["0.100", "0.100", "0.200", "0.900"]


def test_queue_explains_decisions_and_flags(open_queue):
    rejected = create_row("Adults", section="inclusion", condition="Asthma")
    rejected["note"] = "turned away by the disease rule: not on breast cancer"
    rows = [
        create_row("< 21 years of age", probability=0.9),
        rejected,
        create_row("Gout", note="mine"),
    ]
    assert get_column(open_queue(rows), "reading") == [
        "⚑ Check: listed under Exclusion, but reads like an inclusion criterion",
        "Turned away by the disease rule: not on breast cancer",
        "Does not read like an inclusion criterion",
    ]
    custom_page = open_queue([rows[0] | {"decision": "keep"}], labels=("drop", "keep"))
    assert get_column(custom_page, "reading") == ["Reads like “keep”"]


def test_long_queue_supports_history_print_and_narrow_screen(open_queue):
    page = open_queue(
        [create_row(f"Criterion {n}", section="" if n % 2 else "inclusion") for n in range(2484)]
    )
    page.get_by_label("Section").select_option("unknown")
    status, lines = page.get_by_role("status"), page.locator("tbody tr")
    expect(status).to_have_text(
        "1,242 of 2,484 statements, in 1 of 1 trial. The first 500 are shown."
    )
    page.locator("#more").press("Enter")
    expect(lines.nth(500)).to_be_focused()
    page.goto("about:blank")
    page.go_back()
    expect(page.get_by_label("Section")).to_have_value("unknown")
    expect(lines).to_have_count(1000)
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert lines.count() == 1242 and "first" not in status.inner_text()
    page.evaluate("dispatchEvent(new Event('afterprint')), scrollTo(0, 0)")
    assert lines.count() == 1000
    page.set_viewport_size({"width": 390, "height": 660})
    expect(page.locator("td.text").first).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
