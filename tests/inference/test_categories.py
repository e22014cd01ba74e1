import io
import json
import shutil
import sys

import numpy as np
import pandas as pd
import pytest
import torch
from safetensors.numpy import load_file
from sklearn.metrics import f1_score
from support import SHARED_DATA, needs_real_data, save_tiny_encoder

import beacon
from beacon.curation.categories import build_category_corpus, load_chip_english_examples
from beacon.curation.category_sources import read_categories
from beacon.inference.acceleration import add_category_cascade
from beacon.inference.boosting import run_lightgbm
from beacon.inference.combiners import METHODS, Combiner, cross_validate
from beacon.inference.distillation import label_pool
from beacon.members.network import NetworkMember
from beacon.pipelines.categories.member_nodes import train_member
from beacon.stats.multiclass import compute_macro_f1
from beacon.training.losses import compute_focal_loss
from benchmarks import chip

SUBJECTS = {"Age": "年龄大于{}岁", "Consent": "签署第{}版知情同意书", "Disease": "患有肝炎{}型"}


def write_chip_directory(directory):
    """Three official splits in the shared task's layout, with a label list beside them."""
    directory.mkdir()
    for name, numbers in {"train": range(20), "validation": range(20, 28)}.items():
        rows = [(label, text.format(n)) for label, text in SUBJECTS.items() for n in numbers]
        lines = [f"s{i}\t{label}\t（{i}）{text}；\r\n" for i, (label, text) in enumerate(rows)]
        (directory / f"{name}.txt").write_text("".join(lines), encoding="utf-8")
    (directory / "test.txt").write_text("s7\t患有肝炎\r\ns3\t年龄大于99岁\r\n", encoding="utf-8")
    (directory / "labels.txt").write_text("\n".join(SUBJECTS))
    return directory


def read_table(workspace, name, experiment="base"):
    return pd.read_csv(
        workspace.get_stored_path(f"08*/{experiment}/categories/*/category_tables") / name
    )


def test_focal_loss_equals_cross_entropy_at_gamma_zero_and_discounts_easy_rows():
    logits, labels = torch.randn(9, 4, generator=torch.manual_seed(0)), torch.arange(9) % 4
    expected = torch.nn.functional.cross_entropy(logits, labels)
    torch.testing.assert_close(compute_focal_loss(logits, labels, 0), expected)
    three_to_one = torch.log(torch.tensor([[0.75, 0.25]]))
    assert compute_focal_loss(three_to_one, torch.tensor([0]), 2) == pytest.approx(
        -np.log(0.75) / 16
    )


def test_macro_f1_averages_over_all_44_classes():
    assert compute_macro_f1(np.array([0, 1]), np.array([0, 1]), 44) == pytest.approx(2 / 44)
    labels, predicted = np.random.default_rng(0).integers(40, size=(2, 300))
    expected = f1_score(labels, predicted, labels=range(44), average="macro", zero_division=0)
    assert compute_macro_f1(labels, predicted, 44) == pytest.approx(expected)


@pytest.mark.parametrize("method", ["lightgbm", "linear"])
def test_stacker_ignores_confident_wrong_member(method):
    random = np.random.default_rng(0)
    labels = random.integers(3, size=200)
    logits = {"good": np.eye(3)[labels], "bad": 9 * np.eye(3)[random.integers(3, size=200)]}
    assert (cross_validate("voting", logits, labels) == labels).mean() < 0.5
    assert (cross_validate(method, logits, labels) == labels).mean() > 0.95


def test_categories_pipeline_writes_paper_tables_for_demo_corpus(categorized, browser_page):
    scores = read_table(categorized, "table2_scores.csv")
    assert set(scores["system"]) == {"ngrams", "neural", *METHODS.values(), "Saved model"}
    assert scores.query("system == 'Saved model'")["macro_f1"].iloc[0] > 0.6
    assert "neural" in set(read_table(categorized, "table3_less_data.csv")["system"])
    assert "neural__cross_entropy.train_member" in categorized.executed_nodes
    browser_page.goto(
        categorized.get_stored_path("08*/base/categories/*/category_report.html").as_uri()
    )
    assert "Demo corpus" in browser_page.locator(".warning").inner_text()
    assert browser_page.evaluate("[...document.images].filter(i => i.naturalWidth).length") == 2
    assert "lightgbm" not in sys.modules


def test_categorize_and_screen_add_the_same_category(categorized, study, workspace):
    model = categorized.get_stored_path("06*/base/categories/*/categorizer")
    (workspace.directory / "rows.csv").write_text(
        "id,text\n1,Aged 18 years or older\n2,Pregnancy\n"
    )
    alone = workspace.run_cli("categorize", "rows.csv", "--model", model).stdout
    assert alone.startswith("id,text,category,confidence\n")
    screener = study.get_stored_path("06*/base/m3/seed_42/model")
    options = ("--model", screener, "--category-model", model, "--condition", "gout")
    queue = workspace.run_cli("screen", "rows.csv", *options, "--html", "page.html").stdout
    categories = [pd.read_csv(io.StringIO(text))["category"].tolist() for text in (alone, queue)]
    assert categories[0] == categories[1]
    assert json.dumps(categories[0][0]) in (workspace.directory / "page.html").read_text()
    assert "multilingual: true" in workspace.run_failing(
        "categorize", "--model", model, stdin="孕妇"
    )


def test_categories_pipeline_writes_submission_and_routes_by_script(workspace):
    write_chip_directory(workspace.directory / "chip")
    members = "categories.members"
    overrides = (
        f"source.path=chip,{members}.ngrams.ablate=false,{members}.neural.ablate=false,"
        f"{members}.neural.multilingual=true,categories.combiner=linear"
    )
    workspace.run_cli("run", "--pipeline=categories", "--params", overrides)
    submission = workspace.get_stored_path("08*/base/categories/*/category_submission.tsv")
    assert submission.read_text() == "s7\tDisease\ns3\tAge\n"

    block = "纳入标准：1.年龄大于30岁；2.签署知情同意书。\n排除标准：（1）患有肝炎"
    rows = pd.read_csv(io.StringIO(workspace.run_cli("categorize", stdin=block).stdout))
    assert rows["section"].tolist() == ["inclusion", "inclusion", "exclusion"]
    assert rows["category"].tolist() == list(SUBJECTS)

    categorizer = beacon.Categorizer.load(workspace.directory / "data", exact=True)
    del categorizer.members["ngrams"]  # English input must not use it
    assert categorizer.predict(["Adults with hepatitis"])["category"].item() in SUBJECTS
    with pytest.raises(KeyError):
        categorizer.predict(["患有肝炎"])


def test_categories_pipeline_runs_four_paper_architectures(workspace):
    kinds = ("bert", "roberta", "xlnet", "ernie")
    overrides = ["source.path=demo", "report.resamples=100", "encoder.max_length=48"]
    overrides += ["categories.transformer.training.epochs=1", "categories.transformer.ablate=false"]
    for kind in kinds:
        directory = save_tiny_encoder(workspace.directory / kind, kind)
        overrides.append(f"categories.members.{kind}.encoder.name={directory}")
    options = ("--pipeline=categories", "--env=chip_paper", "--params", ",".join(overrides))
    workspace.run_cli("run", *options)
    assert set(kinds) < set(read_table(workspace, "table2_scores.csv", "chip_paper")["system"])
    categorizer = beacon.Categorizer.load(workspace.directory / "data", exact=True)
    assert categorizer.record.combiner.method == "lightgbm"
    for member in categorizer.members.values():
        alone, padded = member.logits(["adult"]), member.logits(["adult", "an adult with gout"])
        np.testing.assert_allclose(alone[0], padded[0], atol=1e-5)


def test_read_categories_parses_cblue_json(tmp_path, parameters):
    rows = [
        {"id": f"s{n}", "label": label, "text": text.format(n)}
        for label, text in SUBJECTS.items()
        for n in range(20)
    ]
    (tmp_path / "CHIP-CTC_train.json").write_text(json.dumps(rows))
    (tmp_path / "CHIP-CTC_dev.json").write_text(json.dumps(rows[::4]))
    (tmp_path / "CHIP-CTC_test.json").write_text(json.dumps([{"id": "s1", "text": "孕妇"}]))
    settings = parameters(source={"path": str(tmp_path)})
    cleaning = settings.categories.cleaning
    _, summary = build_category_corpus(
        *read_categories(settings.source), cleaning, True, settings.split
    )
    assert summary["parts"] == {"train": 60, "validation": 15, "unlabelled": 1}


@needs_real_data
def test_read_categories_keeps_all_shared_task_rows(parameters):
    settings = parameters(source={"path": str(SHARED_DATA / "chip")})
    cleaning = settings.categories.cleaning
    _, result = build_category_corpus(
        *read_categories(settings.source), cleaning, False, settings.split
    )
    assert result["parts"] == {"train": 22_962, "validation": 7_682, "unlabelled": 7_697}
    assert len(result["categories"]) == 44


def test_run_lightgbm_trains_in_subprocess():
    features = np.random.default_rng(0).normal(size=(200, 2))
    labels = (features[:, 0] > 0).astype(int)
    trees, fitted = run_lightgbm(features, labels=labels, class_count=2)
    assert "Tree=0" in trees
    assert (fitted.argmax(axis=1) == labels).mean() > 0.95
    np.testing.assert_array_equal(run_lightgbm(features, trees)[1], fitted)
    assert "lightgbm" not in sys.modules


def test_final_fit_changes_weights_and_omits_cascade(categorized, workspace):
    shutil.copytree(categorized.directory / "data", workspace.directory / "data", symlinks=True)
    workspace.run_cli("run", "--pipeline=categories", "--params", "categories.final_fit=true")
    # The members trained on the validation rows, so no cascade can be validated.
    assert not beacon.Categorizer.load(
        workspace.get_stored_path("06*/base/categories/*/categorizer")
    ).record.fast
    for member in ("ngrams", "neural"):
        before, after = (
            load_file(
                workspace.get_stored_path(f"06*/base/{member}/seed_42/{name}_weights.safetensors")
            )
            for name in ("member", "final")
        )
        assert not any(
            np.array_equal(before[k], after[k])
            for k in ("idf", "head.output.weight")
            if k in before
        )


def test_categorizer_predict_preserves_input_index(categorized):
    categorizer = beacon.Categorizer.load(categorized.directory / "data")
    texts = ["Aged 18 years or older", "Signed informed consent", "Pregnant women"]
    expected = categorizer.predict(texts).set_axis([7, 3, 9])
    table = pd.DataFrame({"id": "a", "text": texts}, index=[7, 3, 9])
    pd.testing.assert_frame_equal(categorizer.predict(table), expected)
    pd.testing.assert_frame_equal(categorizer.predict(table["text"]), expected)
    with pytest.raises(beacon.BeaconError, match="no `text` column"):
        categorizer.predict(table[["id"]])


def test_read_categories_splits_off_appended_validation_rows(tmp_path, parameters):
    lines = (f"s{n}\tClass {n % 44}\tstatement {n}\n" for n in range(30_644))
    (tmp_path / "train.txt").write_text("".join(lines))
    (tmp_path / "test.txt").write_text("s1\tClass 1\tanother\n")
    rows, _ = read_categories(parameters(source={"path": str(tmp_path)}).source)
    assert rows["part"].value_counts().to_dict() == {
        "train": 22_962,
        "validation": 7_682,
        "test": 1,
    }
    assert rows.loc[rows["part"] == "validation", "text"].iloc[0] == "statement 22962"


def test_student_replaces_multilingual_member_for_other_script(workspace):
    write_chip_directory(workspace.directory / "chip")
    english = {"Age": "aged {} years", "Consent": "signed consent {}", "Disease": "hepatitis {}"}
    rows = [(text.format(n), label) for label, text in english.items() for n in range(20)]
    pool = pd.DataFrame(
        [*rows, ("adults only", ""), ("年龄大于5岁", "")], columns=["text", "label"]
    )
    pool.to_csv(workspace.directory / "english.csv", index=False)
    members, student = "categories.members", "categories.student"
    overrides = (
        f"source.path=chip,{members}.ngrams.ablate=false,{members}.neural.ablate=false,"
        f"{student}.path=english.csv,{student}.network.frozen_layers=null,"
        f"{student}.network.training.encoder_rate=3e-3"
    )
    command = ("run", "--pipeline=categories", "--params")
    assert "multilingual: true to teach" in workspace.run_failing(*command, overrides)
    workspace.run_cli(*command, f"{overrides},{members}.neural.multilingual=true")
    labelled = pd.read_parquet(
        workspace.get_stored_path("07*/base/categories/*/student_rows.parquet")
    )
    assert len(labelled) == len(rows) + 1  # without the Chinese one
    categorizer = beacon.Categorizer.load(workspace.directory / "data")
    assert "neural" not in categorizer.members
    result = categorizer.predict([text.format(30) for text in english.values()])
    assert result["category"].tolist() == list(english)


def test_add_category_cascade_exports_multilingual_member_once(categorized, monkeypatch):
    model = beacon.Categorizer.load(categorized.directory / "data", exact=True)
    model.record.foreign = Combiner(method="voting", weights={"neural": 1.0})
    texts = ["Aged 18 years or older", "Signed informed consent", "Pregnant women"]
    logits = {name: member.logits(texts) for name, member in model.members.items()}
    exported = []
    monkeypatch.setattr(NetworkMember, "export", lambda member: exported.append(member) or member)
    validation = pd.DataFrame({"input": texts, "label": [0, 1, 2]})
    fast = add_category_cascade(model, validation, logits, student=[]).record.fast
    assert list(fast.foreign[0].weights) == ["neural_int8"]
    assert exported == [model.members["neural"]]


def test_label_pool_oversamples_rare_classes():
    texts = [f"{'rare' if n % 25 == 0 else 'usual'} statement {n}" for n in range(5000)]

    def compute_teacher_logits(inputs):
        return 9 * np.eye(2)[[int(text.startswith("rare")) for text in inputs]]

    labelled = label_pool(
        pd.DataFrame({"input": texts, "label": -1}), compute_teacher_logits, 2, 500, seed=0
    )
    assert len(labelled) == labelled["input"].nunique() == 500
    assert labelled["label"].mean() > 0.25  # a random sample would have 0.04


def test_train_member_adds_chip_examples_of_known_categories_only(parameters, monkeypatch):
    monkeypatch.setattr(NetworkMember, "fit", lambda settings, inputs: inputs.rows)
    corpus = pd.DataFrame(
        {
            "input": ["男性", "其他"],
            "category": ["Gender", "Other"],
            "label": [1, 0],
            "part": "train",
        }
    )
    member = parameters().categories.members["neural"].model_copy(update={"chip_examples": True})
    rows = train_member(corpus, None, None, member, 0)
    expected = load_chip_english_examples().query("category == 'Gender'")["text"].tolist()
    assert rows["input"].tolist() == ["男性", "其他", *expected]
    assert set(rows["label"][2:]) == {1}


def test_chip_benchmark_never_trains_on_the_scored_fold(tmp_path, parameters, monkeypatch):
    source = write_chip_directory(tmp_path / "chip")
    shutil.copy(source / "train.txt", source / "dev.txt")  # every training text occurs twice
    settings = parameters(source={"path": str(source)})
    corpus, categories = chip.load_folds(settings)
    training_texts = []

    def record_training(rows, *arguments):
        training_texts.append(set(rows.query("part == 'train'")["input"]))
        return train_member(rows, *arguments)

    monkeypatch.setattr(chip, "train_member", record_training)
    labelled_texts = set(corpus.query("label >= 0")["input"])
    for fold, rows in corpus.groupby("fold"):
        for _ in range(2):  # the second call reads the cache
            logits = chip.score_fold(
                corpus, fold, settings.categories.members["ngrams"], 0, tmp_path
            )
        assert len(training_texts) == fold + 1
        assert training_texts[fold] == labelled_texts - set(rows["input"])
        assert not training_texts[fold] & set(rows["input"])
    assert [categories[index] for index in logits.argmax(axis=1)] == ["Disease", "Age"]
