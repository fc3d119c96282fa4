"""Taking the edge lengths out of the text of many trees."""

import re

import numpy as np

_NUMERALS = "-+.0123456789eE:"
_ENDS = ",)\0"
_LENGTH = re.compile(rf":\s*+(?:[{_NUMERALS}]*+|-?(?i:nan|inf|infinity))\s*+(?=[{_ENDS}])")
_OTHER, _NUMERAL, _END = range(3)
_KINDS = bytes(
    _NUMERAL if chr(code) in _NUMERALS else _END if chr(code) in _ENDS else _OTHER
    for code in range(256)
)


def without_lengths(text: str) -> str:
    r"""Trees that each end in NUL, less their sound lengths. A faulty one stays, to be refused.

    >>> without_lengths("(t1:0.25,é:1e-3)95:1::0.5\0"), without_lengths("(A: nan,B:1x)\0")
    ('(t1,é)95\x00', '(A,B:1x)\x00')
    """
    if ":" not in text:
        return text
    data = text.encode(errors="surrogatepass")
    codes, kinds = np.frombuffer(data, np.uint8), np.frombuffer(data.translate(_KINDS), np.uint8)
    # Spread the mark of each colon over the numerals after it, twice as far in each round.
    in_length, ends_run, reach = codes == ord(":"), kinds == _NUMERAL, 1
    while ends_run[reach:].any():
        in_length[reach:] |= ends_run[reach:] & in_length[:-reach]
        ends_run[reach:] &= ends_run[:-reach]
        reach *= 2
    if (in_length[:-1] & (kinds[1:] == _OTHER)).any():  # rare, and four times slower
        return _LENGTH.sub("", text)
    return codes[~in_length].tobytes().decode(errors="surrogatepass")
