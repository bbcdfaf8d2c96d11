"""Levy steps by Mantegna's method, with the exponent 1.5 that HHO and cuckoo search both use."""

from math import gamma, pi, sin

import numpy as np
from numpy.typing import NDArray

B = 1.5
SIGMA = (gamma(1 + B) * sin(pi * B / 2) / (gamma((1 + B) / 2) * B * 2 ** ((B - 1) / 2))) ** (1 / B)


def levy_steps(shape: tuple[int, ...], rng: np.random.Generator) -> NDArray[np.float32]:
    """SIGMA u / |v|^(1/B) for standard normal u and v, drawn in polar form, which is quicker."""
    first, second = 1 - rng.random((2, *shape), dtype=np.float32)
    radius, angle = np.sqrt(-2 * np.log(first)), pi * second
    return SIGMA * np.cos(angle) * np.cbrt(radius / np.sin(angle) ** 2)
