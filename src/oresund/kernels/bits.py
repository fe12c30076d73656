"""Bringing a few runs of a number's bits together, with one multiplication."""

from typing import NamedTuple

from oresund.kernels.compiling import inlined

WORD = 64  # bits


class Bits(NamedTuple):
    """Which bits, what shifts them all to the top of a word, and how many they are."""

    mask: int
    factor: int
    number: int


def runs_of_bits(*runs: tuple[int, int]) -> Bits:
    """Each run is its lowest bit and its length, highest first. They must lie far apart."""
    mask = factor = number = 0
    for lowest, length in runs:
        number += length
        mask |= (1 << length) - 1 << lowest
        factor |= 1 << WORD - number - lowest
    return Bits(mask, factor, number)


@inlined
def gather(word: int, bits: Bits) -> int:
    """Those bits of a word, side by side."""
    return (word & bits.mask) * bits.factor >> WORD - bits.number & (1 << bits.number) - 1
