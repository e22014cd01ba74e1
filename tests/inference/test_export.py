import subprocess
import sys

import pandas as pd
import pytest
from support import ROOT

import beacon
from beacon.inference.acceleration import add_cascade

M3 = "06*/base/m3/seed_42/model"
ROWS = "condition,text\nbreast cancer,Aged 18 or older\nbreast cancer,Pregnancy\ngout,Adults\n"


@pytest.mark.parametrize("options", [(), ("--recall", "0.2")])
def test_export_preserves_screen_output(study, workspace, options):
    (workspace.directory / "rows.csv").write_text(ROWS)
    rows = pd.read_parquet(study.get_stored_path("07*/base/m3/seed_42/predictions.parquet"))
    add_cascade(beacon.Screener.load(study.get_stored_path(M3)), rows).save(
        workspace.directory / "whole"
    )
    workspace.run_cli("export", "whole", "small")
    original, copy = (
        workspace.run_cli("screen", "rows.csv", "--model", model, *options).stdout
        for model in ("whole", "small")
    )
    assert copy == original
    assert not list((workspace.directory / "small").rglob("encoder"))
    assert "this copy leaves out" in (workspace.directory / "small/README.md").read_text()
    # The cascade has one stage, so `--exact` runs the same 8-bit member with the same threshold.
    default, exact = (
        workspace.run_cli("screen", "rows.csv", "--model", "small", *flags, *options)
        for flags in ((), ("--exact",))
    )
    assert (exact.stdout, exact.stderr) == (default.stdout, default.stderr)


def test_export_scores_with_all_cascade_members_when_exact(workspace):
    original = ROOT / "tests/fixtures/format_1/model"  # its last stage is not quantized
    workspace.run_cli("export", original, "small")
    texts = ["Adults", "Pregnancy", "No prior chemotherapy", "Signed informed consent"]
    expected, exact, fast = (
        beacon.Screener.load(path, is_exact).predict_proba(texts, "breast cancer")
        for path, is_exact in (
            (original, True),
            (workspace.directory / "small", True),
            (workspace.directory / "small", False),
        )
    )
    assert exact == pytest.approx(expected, abs=1e-4)
    assert fast != pytest.approx(expected, abs=1e-3)


def test_export_preserves_categories_without_importing_torch(categorized, workspace):
    model = categorized.get_stored_path("06*/base/categories/*/categorizer")
    workspace.run_cli("export", model, "small")
    script = (
        "import beacon, sys; model = beacon.Categorizer.load(sys.argv[1]); "
        "print(model.predict(['Pregnant women'])['category'].item(), 'torch' in sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", script, workspace.directory / "small"])
    expected = beacon.Categorizer.load(model).predict(["Pregnant women"])["category"].item()
    assert printed.decode().strip() == f"{expected} False"


def test_export_rejects_an_existing_directory(study, workspace):
    assert "exists already" in workspace.run_failing("export", study.get_stored_path(M3), "conf")
    assert [path.name for path in workspace.directory.iterdir()] == ["conf"]


def test_export_copies_a_model_without_a_cascade_whole(study, workspace):
    workspace.run_cli("export", study.get_stored_path(M3), "copy")
    original, copy = (
        beacon.Screener.load(path).predict_proba(["Adults", "Pregnancy"], "breast cancer")
        for path in (study.get_stored_path(M3), workspace.directory / "copy")
    )
    assert copy.tolist() == original.tolist()
