"""Figures of accuracy as a table: one row a measure, one column a model."""

import sys
from collections.abc import Mapping
from typing import IO


def print_figures(columns: Mapping[str, Mapping[str, float]], handle: IO[str] | None = None) -> None:
    print("measure", *columns, sep="\t", file=handle or sys.stdout)
    for measure in dict.fromkeys(measure for figures in columns.values() for measure in figures):
        values = (figures.get(measure, "") for figures in columns.values())
        print(
            measure,
            *(f"{value:.4f}" if isinstance(value, float) else value for value in values),
            sep="\t",
            file=handle or sys.stdout,
        )
