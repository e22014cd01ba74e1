import io

import pandas as pd
from support import ROOT


def test_screen_reports_no_rejection_for_a_model_without_a_disease_gate(workspace):
    (workspace.directory / "rows.csv").write_text(
        "condition,section,text\nAsthma,inclusion,Adults\n"
    )
    model = ROOT / "tests/fixtures/format_3/model"
    result = workspace.run_cli("screen", "rows.csv", "--model", model)
    [row] = pd.read_csv(io.StringIO(result.stdout), keep_default_na=False).to_dict("records")
    assert row["probability"] > 0 and row["note"] == ""
    assert "disease rule" not in result.stderr
