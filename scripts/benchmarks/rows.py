"""One figure of the benchmark: a ratio of two measures from the same run."""

from typing import NamedTuple

HEADER = "| ratio of | first | second | ratio | wanted | |\n| --- | ---: | ---: | ---: | --- | --- |"


class Row(NamedTuple):
    label: str
    first: float
    second: float
    least: float | None = None
    most: float | None = None
    unit: str = "s"

    def __str__(self) -> str:
        ratio = self.first / self.second
        wanted = f"at least {self.least:.3g}" if self.least else f"at most {self.most:.3g}" if self.most else ""
        missed = ratio < (self.least or 0) or ratio > (self.most or ratio)
        first, second = (f"{v:.3g} s" if self.unit == "s" else f"{v:,.0f} {self.unit}".strip() for v in self[1:3])
        return f"| {self.label} | {first} | {second} | {ratio:.3g} | {wanted} | {'MISS' if missed else ''} |"
