import shutil

import pytest

M3 = ("run", "--to-outputs", "m3.model")
EMBEDDINGS = "04*/base/embeddings.safetensors"


def list_files(directory):
    return {path for path in directory.rglob("*") if path.is_file()}


@pytest.fixture
def swept(study_copy):
    """A second configuration, which supersedes M3 and its embeddings."""
    study_copy.old_cache = study_copy.get_stored_path(EMBEDDINGS)
    study_copy.old_model = study_copy.get_stored_path("06*/base/m3/seed_42/model")
    study_copy.run_cli(*M3, "--params", "embedding.pooling=mean")
    return study_copy


def test_clean_lists_and_deletes_only_files_that_runs_wrote(swept):
    data = swept.directory / "data"
    checkpoints = data / "06_models/base/m3/seed_42/checkpoints"
    ours = [checkpoints / f"{'a' * 20}.safetensors", checkpoints.parent / f".draft-{'b' * 12}/half"]
    theirs = [
        checkpoints / "mine.safetensors",
        checkpoints / ".notes",
        data / "06_models/other_program/checkpoints" / ours[0].name,
        swept.old_cache.with_name("notes.txt"),
        swept.directory / "elsewhere/m3/seed_1/checkpoints" / ours[0].name,
    ]
    for path in ours + theirs:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("something")
    (data / "06_models/linked").symlink_to(swept.directory / "elsewhere")
    shutil.copytree(swept.old_cache.parent, f"{swept.old_cache.parent} copy")

    before = list_files(swept.directory)
    preview = swept.run_cli("clean").stdout
    assert list_files(swept.directory) == before
    for path in (ours[0], ours[1].parent, swept.old_cache.parent):
        assert f": {path.relative_to(swept.directory)} (" in preview
    swept.run_cli("clean", "--yes")
    gone = before - list_files(swept.directory)
    assert {*ours, swept.old_cache} <= gone
    left = {path.name for path in gone - {*ours, swept.old_cache}}
    assert left == {"version.json", "neighbour_graph.safetensors"}
    assert swept.old_model.is_dir()
    swept.run_cli(*M3, "--params", "embedding.pooling=mean")
    assert swept.executed_nodes == []


def test_clean_deletes_a_named_result_and_keeps_user_files(swept):
    card = swept.old_model / "README.md"
    card.unlink()
    card.write_text("My remarks")
    before = list_files(swept.directory)
    swept.run_cli("clean", swept.old_model, "--yes")
    assert list_files(swept.old_model.parent) == {card}
    assert all(
        swept.old_model.parent in path.parents for path in before - list_files(swept.directory)
    )
    assert "holds nothing that a run stored" in swept.run_failing("clean", "conf", "--yes")
