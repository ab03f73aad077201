"""What a check says about its input."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Literal, TypeVar

from ..base.shown_paths import shown_place

MOST_SUGGESTIONS = 12  # For one file.
_Item = TypeVar("_Item")
Severity = Literal["error", "warning", "note"]
FixKind = Literal[
    "rename", "apply_rotation", "clear_rotation", "snap", "flip_faces", "leave_out", "follow_pieces", "straighten_level"
]


@dataclass(frozen=True)
class Fix:
    """A decision, which `--fix` applies to the kit in memory and the panel applies to the scene."""

    kind: FixKind
    label: str
    name: str = ""
    tag: str = ""
    scale: tuple[float, ...] = (1.0, 1.0, 1.0)
    shift: tuple[float, ...] = (0.0, 0.0, 0.0)


class Answer(Enum):
    """A decision with which an export that has stopped can go ahead. Each is a field of Settings and its value."""

    NEW_LOCK = "new_lock", True
    MOVED = "moved", True
    IDS_FROM_LOCK = "ids_from", "lock"
    IDS_FROM_BLEND = "ids_from", "blend"
    OVERWRITE = "overwrite", True


@dataclass(frozen=True)
class Finding:
    code: str
    place: str
    cause: str
    remedy: str
    severity: Severity = "error"
    piece: str = ""  # The `source` of the piece concerned.
    fixes: tuple[Fix, ...] = ()  # `--fix` and "Fix all" take the first.
    answers: tuple[Answer, ...] = ()  # The remedy names their flags, and the panel has a button for each.

    def __str__(self) -> str:
        return f"{self.place}: {self.cause} {self.remedy}".strip()


class InputError(Exception):
    """The input has errors, and nothing was written."""

    def __init__(self, findings: Iterable[Finding]) -> None:
        self.findings = list(findings)
        super().__init__("\n".join(str(finding) for finding in self.findings if finding.severity == "error"))

    @property
    def first(self) -> Finding:
        """The first error. Warnings may come before it."""
        return min(self.findings, key=lambda finding: finding.severity != "error")


class UsageError(Exception):
    """Arguments of the command that parse, but do not go together."""


def refusal(code: str, place: object, cause: str, remedy: str, *answers: Answer) -> InputError:
    return InputError([Finding(code, shown_place(place), cause, remedy, answers=answers)])


def has_errors(findings: Iterable[Finding]) -> bool:
    return any(finding.severity == "error" for finding in findings)


def tally(findings: Sequence[Finding]) -> str:
    severities = [finding.severity for finding in findings]
    return f"{counted(severities.count('error'), 'error')}, {counted(severities.count('warning'), 'warning')}"


def stop_on_errors(findings: Sequence[Finding]) -> None:
    if has_errors(findings):
        raise InputError(findings)


def suggestion(word: str, known: Iterable[str]) -> str:
    """Return a remedy for a word that is not among the known ones: it names the nearest, or else the first few."""
    from difflib import get_close_matches

    folded = {choice.casefold(): choice for choice in known}
    longer = [each for key, each in folded.items() if key.startswith(f"{word.casefold()}_")]
    if longer and word.casefold() not in folded:
        return "Did you mean " + " or ".join(f'"{each}"' for each in longer[:4]) + "?"
    if close := get_close_matches(word.casefold(), folded, n=1):
        return f'Did you mean "{folded[close[0]]}"?'
    return f"Use one of: {listing(list(folded.values()), 16)}."


class Suggestions:
    """Remedies for the unknown words of one file. Finding the nearest word is slow, so only the first few get it."""

    def __init__(self, known: Iterable[str]) -> None:
        self._known = known
        self._given: dict[str, str] = {}

    def __call__(self, word: str) -> str:
        if word not in self._given and len(self._given) < MOST_SUGGESTIONS:
            self._given[word] = suggestion(word, self._known)
        return self._given.get(word, "Check its spelling.")


def listing(items: Sequence[_Item], most: int = 8, spell: Callable[[_Item], str] = str) -> str:
    return ", ".join(map(spell, items[:most])) + (f" and {len(items) - most:,} more" if len(items) > most else "")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
