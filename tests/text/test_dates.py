from datetime import date, datetime

import pandas as pd
import pytest

from beacon.errors import BeaconError
from beacon.text.dates import parse_dates


def parse_to_iso_dates(values):
    return parse_dates(pd.Series(values)).dt.strftime("%Y-%m-%d").tolist()


def test_parse_dates_accepts_common_formats():
    values = ["1999-11-04", "1999/11/4", "November 4, 1999", "4th nov. 1999", "04-Nov-99"]
    values += ["1999-11-04T10:00:00Z", date(1999, 11, 4), datetime(1999, 11, 4, 9)]
    assert set(parse_to_iso_dates(values)) == {"1999-11-04"}


def test_parse_dates_returns_first_day_of_month_or_year():
    assert set(parse_to_iso_dates(["1999-11", "November 1999", "Nov 1999", "11/1999"])) == {
        "1999-11-01"
    }
    assert parse_to_iso_dates([1999.0]) == ["1999-01-01"]


@pytest.mark.parametrize(
    ("values", "first"),
    [
        (["04/11/1999", "25.12.1999"], "1999-11-04"),
        (["04/11/99", "12/25/1999 9:30 AM"], "1999-04-11"),
        (["04/04/1999"], "1999-04-04"),
    ],
)
def test_parse_dates_infers_order_from_column(values, first):
    assert parse_to_iso_dates(values)[0] == first


def test_parse_dates_preserves_missing_values_and_index():
    values = pd.Series([None, " ", pd.NaT, "2020-02-29"], index=[5, 5, 1, 2], name="date")
    expected = pd.Series([None] * 3 + ["2020-02-29"], values.index, "datetime64[us]", "date")
    pd.testing.assert_series_equal(parse_dates(values), expected)
    pd.testing.assert_series_equal(parse_dates(expected), expected)
    assert parse_dates(pd.Series([])).dtype == "datetime64[us]"


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (["2020-01-01", "04/11/1999"], "'04/11/1999' could be day-first or month-first"),
        (["25/12/1999", "12/26/1999"], "'25/12/1999' is day-first but '12/26/1999'"),
        (["soon"], "Cannot read the date 'soon'"),
        (["2021-02-29"], "Cannot read the date '2021-02-29'"),
        ([43831], "Cannot read the date '43831'"),
    ],
)
def test_parse_dates_rejects_ambiguous_or_invalid_dates(values, message):
    with pytest.raises(BeaconError, match=f"{message}.*YYYY-MM-DD"):
        parse_to_iso_dates(values)
