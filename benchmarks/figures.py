"""What every benchmark gives. Each module has `measure(scale)`, which yields its figures as it finds them."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median


@dataclass(frozen=True)
class Figure:
    name: str
    """The same at every scale, so that they stand side by side. A size is a figure of its own."""
    value: float
    unit: str = ""
    target: float | None = None
    """The most that it should be."""
    worst: float | None = None

    @classmethod
    def of(cls, name: str, samples: Sequence[float], unit: str, target: float | None = None) -> "Figure":
        return cls(name, median(samples), unit, target, max(samples))

    @property
    def missed(self) -> bool:
        return self.target is not None and self.value > self.target

    def __str__(self) -> str:
        worst = "" if self.worst is None else f" (worst {rounded(self.worst)})"
        return f"{rounded(self.value)} {self.unit}".rstrip() + worst


def rounded(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
