"""Running statistics against plain versions."""

import numpy as np
import pandas as pd
import pytest

from geoml.evaluation.running import fading_mean, fading_sums


def test_fading_statistics_equal_their_plain_forms():
    values = np.random.default_rng(0).normal(size=2000)
    plain = pd.Series(values).ewm(alpha=1 - np.exp(-0.5)).mean()
    assert fading_mean(values, 2) == pytest.approx(plain)
    assert fading_sums(np.ones(3), np.array([0, 1, 1e6])) == pytest.approx([1, 1 + 1 / np.e, 1])
