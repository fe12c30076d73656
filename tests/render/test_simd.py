"""Each SIMD lane gives the same result as NumPy."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from oresund.kernels import Int32, Rows, kernel
from oresund.render import simd
from oresund.render.colours import UNITY, lit, mixed
from oresund.render.simd import CHANNELS, LANES, channels, load, pixels, store

PIXELS = arrays(np.uint8, (LANES, CHANNELS))


@kernel
def calculate(numbers: Rows[float], results: Rows[float]) -> int:
    x, y = load(numbers, 0), load(numbers, LANES)
    store(results, 0, simd.sqrt(simd.absolute(x * y + 1)) - 3 / (y * y + 1))
    store(results, LANES, simd.where(x < y, simd.floor(x), simd.ceil(y)))
    store(results, 2 * LANES, simd.maximum(simd.minimum(x, y), simd.ramp(-3)))
    return simd.bitmask((x >= y) & (x > 0) | (y <= -1))


@kernel
def blend(under: Rows[Int32], over: Rows[Int32], shares: Rows[Int32]) -> None:
    first, second = channels(load(under, 0)), channels(load(over, 0))
    store(over, 0, pixels(lit(first, second)))
    simd.store_masked(under, 0, pixels(mixed(first, second, load(shares, 0))), simd.ramp(0) > 0)


@kernel
def look_up(table: Rows[Int32], places: Rows[Int32], at: int) -> None:
    store(places, at, simd.gather(table, load(places, at)))


@given(arrays(float, (2, LANES), elements=st.floats(-1e6, 1e6)))
def test_floats(numbers):
    (x, y), results = numbers, np.zeros((3, LANES))
    bits = calculate(numbers.ravel(), results.reshape(-1))
    assert (results[0] == np.sqrt(abs(x * y + 1)) - 3 / (y * y + 1)).all()
    assert (results[1] == np.where(x < y, np.floor(x), np.ceil(y))).all()
    assert (results[2] == np.maximum(np.minimum(x, y), np.arange(LANES) - 3)).all()
    assert bits == np.packbits((x >= y) & (x > 0) | (y <= -1), bitorder="little")[0]


@given(PIXELS, PIXELS, arrays(np.int32, LANES, elements=st.integers(0, UNITY)))
def test_colours(under, over, shares):
    first, second = under.astype(int), over.astype(int)
    blend(under.view(np.int32).ravel(), over.view(np.int32).ravel(), shares)
    mixture = (first * (UNITY - shares[:, None]) + second * shares[:, None]) // UNITY
    assert (under == [first[0], *mixture[1:]]).all()
    assert (over == first * second // UNITY).all()


def test_every_lane_is_bounds_checked():
    table, places = np.arange(10, 20, dtype=np.int32), np.arange(LANES, dtype=np.int32)[::-1].copy()
    with pytest.raises(IndexError):
        look_up(table, places, 1)
    with pytest.raises(IndexError):
        look_up(table[: LANES - 1], places, 0)
    look_up(table, places, 0)
    assert places.tolist() == list(range(17, 9, -1))
