"""A reference and a generator for `ascrig sweep div`. Each takes, by name, only the arguments that it needs."""

import numpy as np


def reference(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    return x / y


def divisors(rng: np.random.Generator, shape: tuple[int, ...]) -> np.ndarray:
    """Of either sign, and never near zero."""
    return rng.uniform(0.5, 2, shape) * rng.choice([-1, 1], shape)
