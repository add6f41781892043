"""Integers of any length to and from digits.

`int` and `str` take quadratic time, and so refuse long numbers. Splitting in halves avoids both.
"""

import decimal
from functools import cache

# Both are under the lowest limit that sys.set_int_max_str_digits accepts.
_SHORT_DIGITS = 600
_SHORT_BITS = 1900


def from_digits(digits: str) -> int:
    @cache
    def power_of_ten(exponent: int) -> int:
        return int(10**exponent)

    def convert(part: str) -> int:
        if len(part) <= _SHORT_DIGITS:
            return int(part)
        half = len(part) // 2
        return convert(part[:-half]) * power_of_ten(half) + convert(part[-half:])

    return -convert(digits[1:]) if digits.startswith("-") else convert(digits)


def to_digits(number: int) -> str:
    exact = decimal.Context(prec=decimal.MAX_PREC, Emax=decimal.MAX_EMAX)

    @cache
    def power_of_two(exponent: int) -> decimal.Decimal:
        return exact.power(2, exponent)

    def convert(part: int, bits: int) -> decimal.Decimal:
        if bits <= _SHORT_BITS:
            return decimal.Decimal(part)
        half = bits // 2
        high, low = part >> half, part & ((1 << half) - 1)
        return exact.fma(convert(high, bits - half), power_of_two(half), convert(low, half))

    return ("-" if number < 0 else "") + str(convert(abs(number), number.bit_length()))
