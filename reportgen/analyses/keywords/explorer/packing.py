"""Columns of numbers as short strings. As JSON arrays, those of a large corpus would fill the page."""

from typing import TypedDict

import numpy as np

from reportgen.support.arrays import Array, ranges

_DIGITS = np.frombuffer(b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/", np.uint8)
_BITS = 5
_TOP_EXPONENT = 6


class Packed(TypedDict, total=False):
    text: str
    least: int
    places: int
    """The numbers are to be divided by 10 to this power."""
    digits: int
    top: int
    """The numbers are (top − exponent) × 10^digits + the leading digits, or 0 for 0."""


def pack(values: Array, places: int = 0) -> Packed:
    """Base-64 digits of five bits each, low bits first, with the sixth set if more follow. "A" is NaN.

    >>> pack(np.array([10, 11, np.nan, 42]))
    {'text': 'BCAhB', 'least': 10, 'places': 0}
    """
    scaled = np.rint(np.ravel(values).astype(float) * 10**places)
    is_known = np.isfinite(scaled)
    least = int(scaled[is_known].min()) if is_known.any() else 0
    codes = np.where(is_known, scaled - least + 1, 0).astype(np.int64)
    widths = np.maximum(-(-np.frexp(codes)[1] // _BITS), 1)
    place = ranges(np.zeros(len(codes), int), widths)
    digits = (codes.repeat(widths) >> _BITS * place) % 2**_BITS + 2**_BITS * (
        place < widths.repeat(widths) - 1
    )
    return {"text": _DIGITS[digits].tobytes().decode(), "least": least, "places": places}


def pack_heights(heights: Array) -> str:
    """One letter for each, rounded up, with "A" for 0.

    >>> pack_heights(np.array([0, 0.2, 9]))
    'ABJ'
    """
    return _DIGITS.take(np.ceil(heights - 5e-7).astype(int)).tobytes().decode()


def _pack_significant(values: Array, digits: int, top: int) -> Packed:
    exponent = np.floor(np.log10(np.where(values > 0, values, 1)))
    leading = np.rint(values / 10**exponent * 10 ** (digits - 1))
    carries = leading == 10**digits
    codes = (top - exponent - carries) * 10**digits + np.where(carries, leading / 10, leading)
    return pack(np.where(values == 0, 0, codes)) | {"digits": digits, "top": top}


def pack_rates(per_million: Array) -> Packed:
    """To two significant digits."""
    return _pack_significant(per_million, 2, _TOP_EXPONENT)


def pack_ratios(ratios: Array) -> Packed:
    """To four significant digits."""
    top = int(np.log10(ratios[np.isfinite(ratios)].max(initial=1))) + 1
    return _pack_significant(ratios, 4, top)


def pack_p(p: Array, alpha: float) -> Packed:
    """To three significant digits. One just above α is raised, so that it cannot be rounded down to α."""
    just_above = alpha + 10 ** (np.floor(np.log10(alpha)) - 2)
    return _pack_significant(np.where(p > alpha, np.maximum(p, just_above), p), 3, 0)
