"""Find microRNA genes in hairpins or whole genomes.

>>> import stemloop
>>> for prediction in stemloop.predict("hairpins.fa", kingdom="plant"):  # doctest: +SKIP
...     print(prediction.id, prediction.score, prediction.mature_seq)
"""

from typing import TYPE_CHECKING, Any

from stemloop.errors import DataError, ModelError, StemloopError, UsageError
from stemloop.results import Duplex, Evidence, KnownMatch, Locus, Prediction, Span, Status, Verdict

if TYPE_CHECKING:
    from stemloop.api import predict, scan

__version__ = "0.1.0"
__all__ = [
    "DataError",
    "Duplex",
    "Evidence",
    "KnownMatch",
    "Locus",
    "ModelError",
    "Prediction",
    "Span",
    "Status",
    "StemloopError",
    "UsageError",
    "Verdict",
    "predict",
    "scan",
]


def __getattr__(name: str) -> Any:
    """NumPy and Numba load only when a function is first asked for, which keeps `--help` instant."""
    if name in ("predict", "scan"):
        from stemloop import api

        return getattr(api, name)
    raise AttributeError(f"module 'stemloop' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
