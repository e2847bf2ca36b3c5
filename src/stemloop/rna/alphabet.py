"""Bases as small integers, in ViennaRNA's order."""

import numpy as np
from numpy.typing import NDArray

Codes = NDArray[np.uint8]

LETTERS = "NACGU"
N, A, C, G, U = range(5)
BASES = LETTERS[1:]
AMBIGUOUS = "NRYSWKMBDHV"

# PAIR_TYPE[5' base, 3' base] is 0 where the two cannot pair.
PAIRS = ("CG", "GC", "GU", "UG", "AU", "UA")
PAIR_TYPE = np.zeros((5, 5), np.uint8)
for _type, _pair in enumerate(PAIRS, start=1):
    PAIR_TYPE[LETTERS.index(_pair[0]), LETTERS.index(_pair[1])] = _type

# PAIR_STRENGTH[base, base] is 1 for G-U, 2 for A-U and 3 for G-C.
PAIR_STRENGTH = np.array([0, 3, 3, 1, 1, 2, 2], np.uint8)[PAIR_TYPE]

_CODE_OF_BYTE = bytes(max(0, LETTERS.find(chr(byte).upper().replace("T", "U"))) for byte in range(256))
_LETTER_OF_CODE = LETTERS.encode().ljust(256, b"N")
_COMPLEMENT_CODE = bytes([N, U, G, C, A]).ljust(256, b"\0")
_COMPLEMENT_LETTER = str.maketrans("ACGURYKMBDHV", "UGCAYRMKVHDB")


def encode(sequence: str | bytes | bytearray) -> Codes:
    """Codes of a DNA or RNA sequence in either case. Anything but A, C, G, T and U becomes N."""
    letters = sequence.encode("ascii", "replace") if isinstance(sequence, str) else sequence
    return np.frombuffer(bytearray(letters).translate(_CODE_OF_BYTE), np.uint8)


def decode(codes: Codes) -> str:
    return codes.tobytes().translate(_LETTER_OF_CODE).decode()


def other_strand(codes: Codes) -> Codes:
    return np.frombuffer(bytearray(codes[::-1].tobytes()).translate(_COMPLEMENT_CODE), np.uint8)


def reverse_complement(sequence: str) -> str:
    """For upper-case RNA, keeping the meaning of IUPAC codes."""
    return sequence.translate(_COMPLEMENT_LETTER)[::-1]


def gc_share(codes: Codes) -> float:
    return np.count_nonzero((codes == G) | (codes == C)) / max(1, len(codes))
