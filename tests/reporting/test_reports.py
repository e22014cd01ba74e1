"""The reports at their widest: three seeds with the stack and the controls, and 44 categories."""

import shutil
from itertools import product

import pandas as pd
import pytest
from support import Workspace

A4_PRINTABLE_WIDTH = 718  # pixels
KINDS = [
    "Therapy or Surgery",
    "Laboratory Examinations",
    "Résumé of Risk",
    "Organ or Tissue Status",
]


@pytest.fixture(scope="module")
def widest_reports(study, tiny_encoder, tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("reports"), tiny_encoder)
    shutil.copytree(study.directory / "data", workspace.directory / "data", symlinks=True)
    workspace.run_cli(
        "study", "--seeds=42,100,2024", "--controls", "--stack", "--sweep=smote.ratio=1.0"
    )
    rows = [
        (f"{kind} {number}", f"criterion {number} of {kind}, wording {variant}")
        for kind, number, variant in product(KINDS, range(11), range(8))
    ]
    pd.DataFrame(rows, columns=["label", "text"]).to_csv(
        workspace.directory / "44.csv", index=False
    )
    overrides = "source.path=44.csv,categories.members.neural.ablate=false"
    workspace.run_cli("run", "--pipeline=categories", "--params", overrides)
    return workspace.directory / "data" / "latest"


@pytest.mark.parametrize(("medium", "width"), [("screen", 390), ("print", A4_PRINTABLE_WIDTH)])
@pytest.mark.parametrize(
    ("report", "expected_cells"),
    [
        ("report.html", ["2024", "Stack", "Class weights"]),
        ("sweep.html", ["Stack"]),
        ("category_report.html", [f"{kind} {number}" for kind in KINDS for number in range(11)]),
    ],
)
def test_report_tables_fit_viewport(widest_reports, page, report, expected_cells, medium, width):
    page.set_viewport_size({"width": width, "height": 800})
    page.emulate_media(media=medium)
    page.goto((widest_reports / report).as_uri())
    if medium == "screen":
        page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
    assert set(expected_cells) <= set(page.locator("td").all_text_contents())
    clipped = page.eval_on_selector_all(
        "td, th",
        """(cells, width) => cells.filter(cell => cell.getBoundingClientRect().right > width
            || cell.scrollWidth > cell.clientWidth
            || cell.tagName == 'TD' && !cell.checkVisibility()).map(cell => cell.textContent)""",
        width,
    )
    assert clipped == []
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    links = page.eval_on_selector_all("nav a", "links => links.map(a => a.hash)")
    assert links
    assert all(page.locator(f"h2{link}").count() == 1 for link in links)
