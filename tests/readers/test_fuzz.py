"""Seeded fuzzing of the readers and the splitter. FUZZ_CASES sets the number of cases."""

import gzip
import io
import json
import os
import random
import subprocess
import sys
import time
import zipfile
from collections import Counter
from pathlib import Path

import docx
import pandas as pd
import pytest

from beacon import BeaconError
from beacon.criteria import split_criteria
from beacon.criteria.protocol import extract_criteria_chapters
from beacon.curation.demo import generate_demo_studies
from beacon.readers import read_rows
from beacon.readers.limits import MAX_BLOCK_CHARS

CASE_COUNT = int(os.environ.get("FUZZ_CASES", "600"))
CPU_SECONDS, MEMORY_GIGABYTES = 60 + CASE_COUNT // 20, 4
MAX_CASE_CPU_SECONDS = 10
TOKENS = [
    *("Inclusion Criteria:", "Exclusion criteria", "DISEASE CHARACTERISTICS:", "纳入标准：", "；"),
    *("\n", "\n\n", "\r", " ", "   ", "\t", "~", "- ", "* ", "**", "1. ", "2) ", "(a)", "ii."),
    *("：", ":", ";", ",", ".", "(", ")", "[", "\\", "&amp;", "&#", "or", "Age", "a", "A", "9"),
    *("孕", "≥", "5.1 ", "Page 3", "## ", "Cohort A", "Note: ", "a-\n", "E.3 ", "['a', ", "<br>"),
    *('"', "{", "}", "]", "<", ">", "null", "1e999", "\\ud800", "\ufeff", "sep=", "|", "=", "'"),
]


def create_sample_files():
    studies = generate_demo_studies()[:2]
    table = pd.DataFrame({"nct_id": ["A", "B"], "label": [0, 1], "text": ['x, "y"', "z\nw"]})
    xml = (
        "<clinical_study><id_info><nct_id>A</nct_id></id_info><condition>Gout</condition>"
        "<eligibility><criteria><textblock>Adults</textblock></criteria></eligibility>"
        "</clinical_study>"
    )
    files = {
        "a.json": json.dumps({"studies": studies}).encode(),
        "a.jsonl": table.to_json(orient="records", lines=True).encode(),
        "a.xml": xml.encode(),
        "a.csv": table.to_csv(index=False).encode(),
        "a.txt": b"__label__0\tstudy interventions are A . b diagnosis and c\n" * 2,
        "a.parquet": table.to_parquet(),
    }
    workbook, archive = io.BytesIO(), io.BytesIO()
    table.to_excel(workbook, index=False)
    with zipfile.ZipFile(archive, "w") as zip_file:
        zip_file.writestr("a.xml", xml)
    archives = {"a.xlsx": workbook.getvalue(), "a.zip": archive.getvalue()}
    files |= {path.name: path.read_bytes() for path in Path(__file__).with_name("cases").iterdir()}
    files |= {"a.docx": create_word_file(), "aact.zip": create_aact_zip()}
    return files | archives | {"a.csv.gz": gzip.compress(files["a.csv"])}


def create_word_file():
    document, file = docx.Document(), io.BytesIO()
    document.add_heading("Inclusion Criteria", 2)
    document.add_paragraph("Adults", "List Number")
    document.add_table(1, 2).cell(0, 0).text = "Gout"
    document.save(file)
    return file.getvalue()


def create_aact_zip():
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as zip_file:
        zip_file.writestr("eligibilities.txt", "nct_id|criteria\nA|Adults~Gout\n")
        zip_file.writestr("conditions.txt", "nct_id|name\nA|Gout\n")
    return file.getvalue()


def fuzz_readers(directory):
    rng, files, outcomes = random.Random(0), create_sample_files(), set()
    for _ in range(CASE_COUNT):
        name = rng.choice(sorted(files))
        data = bytearray(files[name])
        for _ in range(rng.randint(1, 3)):
            start = rng.randrange(len(data) + 1)
            token = rng.choice([rng.randbytes(1), b"", rng.choice(TOKENS).encode()])
            data[start : start + rng.choice([0, 1, 1, 9])] = token * rng.choice([1, 1, 1, 3000])
        path = directory / name
        path.write_bytes(data)
        try:
            for row in read_rows(path, details=True):
                assert row["text"].strip().encode()  # fails on a lone surrogate
            outcomes.add("read")
        except BeaconError:
            outcomes.add("rejected")
    assert outcomes == {"read", "rejected"}


def fuzz_splitter(_directory):
    rng = random.Random(0)
    for case in range(CASE_COUNT):
        motif = "".join(rng.choices(TOKENS, k=rng.choice([1, 2, 3, 40])))
        # One case in ten repeats its motif to the size limit, to expose regex backtracking.
        block = motif * (MAX_BLOCK_CHARS // len(motif) if case % 10 == 0 else 2)
        start = time.process_time()
        assert all(criterion.text.strip() for criterion in split_criteria(block)), motif
        dropped = Counter()
        chapters = extract_criteria_chapters(block, dropped)
        assert time.process_time() - start < MAX_CASE_CPU_SECONDS, motif
        # Extraction only deletes text, and counts each line of which it deletes a word.
        assert is_subsequence("".join(chapters.split()), block), motif
        assert dropped or count_letters(chapters) == count_letters(block), motif


def is_subsequence(characters, text):
    remaining = iter(text)
    return all(character in remaining for character in characters)


def count_letters(text):
    return sum(map(str.isalpha, text))


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's resource limits")
@pytest.mark.parametrize("target", ["fuzz_readers", "fuzz_splitter"])
def test_fuzz_target_passes_within_cpu_and_memory_limits(target, tmp_path):
    process = subprocess.run([sys.executable, __file__, target, tmp_path], capture_output=True)
    assert process.returncode == 0, process.stderr.decode()[-3000:]


if __name__ == "__main__":
    import resource

    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_GIGABYTES << 30, MEMORY_GIGABYTES << 30))
    globals()[sys.argv[1]](Path(sys.argv[2]))
