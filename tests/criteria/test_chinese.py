import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from beacon.config.parameters import Cleaning
from beacon.criteria import split_criteria
from beacon.curation.cleaning import clean_text, detect_script

PLAIN = Cleaning(drop_punctuation=False, stop_words=[], max_characters=None)


@pytest.mark.parametrize(
    "block",
    [
        "纳入标准：（1）体重超过50.5公斤；（2）愿意按时复诊。排除标准：（1）近期做过手术；",
        "一、入选标准\n1. 体重超过50.5公斤；\n2. 愿意按时复诊。\n二、排除标准\n1、近期做过手术；",
        "【入组标准】①体重超过50.5公斤；②愿意按时复诊。【排除标准】①近期做过手术；",
        "纳入标准:\n体重超过50.5公斤；\n愿意按时复诊。\n排除标准:\n近期做过手术；",
    ],
)
def test_split_criteria_parses_chinese_headings_and_markers(block):
    assert split_criteria(block) == [
        ("inclusion", "体重超过50.5公斤；"),
        ("inclusion", "愿意按时复诊。"),
        ("exclusion", "近期做过手术；"),
    ]


def test_split_criteria_keeps_chinese_children_and_mentions():
    block = "排除标准：1. 不符合纳入标准的人；2. 化验异常：①血糖偏高；②血钾偏低。"
    assert [text for _, text in split_criteria(block)] == [
        "不符合纳入标准的人；",
        "化验异常：①血糖偏高；②血钾偏低。",
    ]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.lists(st.sampled_from(["甲乙", "丙", "（1）", "2、", "①", "；", "\n", "排除标准：", " "]))
)
def test_split_criteria_preserves_chinese_text(pieces):
    block = "丁" + "".join(pieces)
    kept = "".join(text for _, text in split_criteria(block))
    assert [c for c in kept if c in "甲乙丙丁"] == [c for c in block if c in "甲乙丙丁"]


@pytest.mark.parametrize(
    ("text", "cleaned"),
    [
        (" （３）血压＞140；", "血压>140"),
        ("? 2 愿意复诊。", "愿意复诊"),
        ("3年内做过手术", "3年内做过手术"),
        ("3年龄不限", "年龄不限"),
        ("5. Pulse &lt; 50;", "Pulse < 50"),
        ("①", "1"),
    ],
)
def test_clean_text_drops_markers_but_not_values(text, cleaned):
    assert clean_text(text, PLAIN) == cleaned


def test_clean_text_applies_optional_steps():
    strict = Cleaning(drop_punctuation=True, stop_words=["的", "the"], max_characters=12)
    assert clean_text("The theme (高的) 1.5 and more", strict) == "theme 高 1.5 "[:12]


def test_detect_script_classifies_han_latin_and_other():
    texts = ["ECOG评分", "Pregnancy", "BMI > 30 kg/m2", "Беременность"]
    assert [detect_script(text) for text in texts] == ["han", "latin", None, "other"]
