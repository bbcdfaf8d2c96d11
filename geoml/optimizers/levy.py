"""Levy steps by Mantegna's method, with the exponent 1.5 that HHO and cuckoo search both use."""

from math import gamma, pi, sin

import numpy as np

from geoml.arrays import Floats

B = 1.5
SIGMA = (gamma(1 + B) * sin(pi * B / 2) / (gamma((1 + B) / 2) * B * 2 ** ((B - 1) / 2))) ** (1 / B)


def levy_steps(shape: tuple[int, ...], rng: np.random.Generator) -> Floats:
    u, v = rng.standard_normal((2, *shape))
    return SIGMA * u / np.cbrt(v * v)  # |v|^(1/B)
