"""Convert records of earlier formats in memory. A model directory is never modified."""

from typing import Any

type Json = dict[str, Any]
FORMAT_1_WORD_PATTERN = r"\w\w+"


def upgrade_format_1(stored: Json) -> Json:
    """Return the format 1 record `stored` with the fields of the current format."""
    upgrade = _upgrade_categorizer if "native" in stored else _upgrade_screener
    return stored | upgrade(stored)


def _upgrade_screener(stored: Json) -> Json:
    """Format 1 derived a member's kind from its name, and had one logit where there are now two."""

    def convert_member(name: str) -> Json:
        if name == "ngrams":
            return stored["ngrams"] | {"word_pattern": FORMAT_1_WORD_PATTERN}
        encoder, max_length = stored["encoder"], stored["max_length"]
        kind = "onnx" if name.endswith(("_int8", "_onnx")) else "transformer"
        return {"kind": kind, "pooling": "bilstm", "encoder": encoder, "max_length": max_length}

    def convert_weights(old: dict[str, float]) -> dict[str, float]:
        # The n-grams' logits are [-z, z], and format 1 took z for their log-odds.
        return {name: weight / 2 if name == "ngrams" else weight for name, weight in old.items()}

    def convert_stage(old: Json) -> Json:
        low, high = old["doubtful"] or (0, 0)
        weights, offsets = convert_weights(old["weights"]), [0, old["intercept"]]
        return {"weights": weights, "offsets": offsets, "reach": (high - low) / 2}

    fast = stored.get("fast")
    stages = [convert_stage(old) for old in fast["stages"]] if fast else []
    names = [*stored["members"], *(name for each in stages for name in each["weights"])]
    return {
        "members": {name: convert_member(name) for name in names},
        "combiner": {"weights": convert_weights(stored["members"])},
        "fast": fast and fast | {"stages": stages},
    }


def _upgrade_categorizer(stored: Json) -> Json:
    """Format 1 held each member's training settings, and a combiner's state in a `panel`."""

    def convert_member(old: Json) -> Json:
        if old["kind"] == "ngrams":
            return old | {"word_pattern": FORMAT_1_WORD_PATTERN}
        return old | {"encoder": old["encoder"]["name"], "max_length": old["encoder"]["max_length"]}

    def convert_combiner(panel: Json) -> Json:
        state, names = panel["state"], panel["members"]
        return {
            "method": panel["method"],
            "weights": dict(zip(names, state.get("weights", [1] * len(names)), strict=True)),
            "offsets": state.get("offsets", [0]),
            "trees": state.get("model"),
        }

    return {
        "members": {name: convert_member(old) for name, old in stored["members"].items()},
        "combiner": convert_combiner(stored["native"]),
        "foreign": stored["foreign"] and convert_combiner(stored["foreign"]),
    }
