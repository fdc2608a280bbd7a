from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from epicrisis_deid.dates import read_date

TARGET = date(2019, 8, 2)


@pytest.mark.parametrize(
    ("language", "original", "expected"),
    [
        ("en", "3/14/2021", "8/2/2019"),
        ("en", "03/14/21", "08/02/19"),
        ("en", "12/25/2020", "08/02/2019"),
        ("en", "25/12/2020", "02/08/2019"),
        ("en", "3/14", "8/2"),
        ("en", "03/2012", "08/2019"),
        ("en", "2021-03-14", "2019-08-02"),
        ("en", "2021-03-14T09:30:00+01:00", "2019-08-02T09:30:00+01:00"),
        ("en", "3/14/21 at 9:30 pm", "8/2/19 at 9:30 pm"),
        ("en", "20210314093000", "20190802093000"),
        ("en", "031421", "080219"),
        ("en", "14MAR21", "02AUG19"),
        ("en", "14-May-2021", "02-Aug-2019"),
        ("en", "May 14th, 2021", "August 2nd, 2019"),
        ("en", "Sept. 3", "Aug. 2"),
        ("en", "the twenty-first of june", "the second of august"),
        ("en", "Sunday, March 14", "Friday, August 2"),
        ("en", "Tues", "Fri"),
        ("en", "Mar '21", "Aug '19"),
        ("en", "mid-March", "mid-August"),
        ("en", "fall of 2023", "summer of 2019"),
        ("en", "2015", "2019"),
        ("en", "'09", "'19"),
        ("es", "14 de marzo del 2021", "2 de agosto del 2019"),
        ("es", "1º de Mayo", "2 de Agosto"),
        ("es", "noviembre 06", "agosto 19"),
        ("es", "miércoles 8 de marzo", "viernes 2 de agosto"),
        ("es", "14/IV", "2/VIII"),
        ("ca", "3 de març de 2021", "2 d'agost de 2019"),
        ("ca", "dotze d'abril", "dos d'agost"),
        ("ca", "2 set 2022", "2 ag 2019"),
        ("de", "14.03.2021", "02.08.2019"),
        ("de", "18.3.", "2.8."),
        ("de", "3/22", "8/19"),
        ("de", "Mo., 19. Jänner 2024", "Fr., 2. August 2019"),
        ("de", "March 14", "August 2"),
    ],
)
def test_another_day_is_written_the_same_way(language, original, expected):
    written = read_date(original, language, day_first=language != "en")
    assert written.rewrite(TARGET, TARGET.isoweekday()) == expected


def test_a_short_month_name_takes_no_full_stop_and_catalan_elision_is_undone():
    assert read_date("Aug. 30", "en", False).rewrite(date(2020, 5, 3), 1) == "May 3"
    assert read_date("2 d'agost", "ca", True).rewrite(date(2020, 5, 3), 1) == "3 de maig"


@pytest.mark.parametrize(
    "text",
    ["", "Christmas", "2/30/2021", "29.02.2023", "13/13/2020", "23/010/1990", "July 3-10", "1990s", "0/0"],
)
def test_unreadable(text):
    assert read_date(text, "en", day_first=False) is None


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.dates(date(1940, 1, 1), date(2030, 1, 1)),
    st.sampled_from(["%Y-%m-%d", "%d.%m.%Y", "%d/%m/%y", "%Y%m%d", "%d%b%Y", "%A %d %B %Y", "%m/%Y"]),
)
def test_rewrites_as_strftime_does(day, layout):
    written = read_date(date(2001, 2, 3).strftime(layout), "en", day_first=True)
    assert written.rewrite(day, day.isoweekday()) == day.strftime(layout)
    assert read_date(day.strftime(layout), "en", day_first=True).get("month") == day.month
