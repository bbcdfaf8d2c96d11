from math import inf

import pytest

from geoml import InputError
from geoml.data.limit import Limit
from geoml.messages import Note
from geoml.report.language import speaker

TYPED = {
    "30": (-30, 30, "30 either way"),
    "-30": (-30, 30, "30 either way"),
    "±20": (-20, 20, "20 either way"),
    "+/- 20 mm": (-20, 20, "20 mm either way"),
    "２０毫米": (-20, 20, "20 毫米 either way"),
    "-30:10": (-30, 10, "-30 to 10"),
    "－３０～１０": (-30, 10, "-30 to 10"),
    "−30 mm to 10 mm": (-30, 10, "-30 to 10 mm"),
    "+8/-24": (-24, 8, "-24 to 8"),
    "-24mm / +8mm": (-24, 8, "-24 to 8 mm"),
    ":1800": (-inf, 1800, "at most 1800"),
    "at most 1800": (-inf, 1800, "at most 1800"),
    "不低于 5 毫米": (5, inf, "at least 5 毫米"),
    "1e-3:": (0.001, inf, "at least 0.001"),
}
# "20/30" may be amber and red, and ">30" may be what is allowed or what is not.
UNCLEAR = ["", ":", "5:1", "20/30", "+8/+24", ">30", "20 30", "2,5", "nan", "1 mm:3 cm", "20 cm"]


@pytest.mark.parametrize("text", TYPED)
def test_a_limit_as_people_type_it(text):
    limit = Limit.parse(text).on_scale_of("y", "mm", per_cent=False)
    assert (limit.low, limit.high, str(limit.words())) == TYPED[text]


@pytest.mark.parametrize("text", [*UNCLEAR, "20 kN", "20 με", "5%"])
def test_what_is_unclear_or_in_another_unit_is_refused(text):
    with pytest.raises(InputError):
        Limit.parse(text).on_scale_of("y", "mm", per_cent=False)


def test_its_words_keep_per_cents_and_are_translated_inside_a_sentence():
    limit = Limit.parse("95%:").on_scale_of("y", None, per_cent=True)
    assert (limit.low, str(limit.words())) == (0.95, "at least 95%")
    assert speaker("zh")(Note("({limit})", limit=limit.words())) == "(不低于 95%)"
