"""What a format makes of a kit or a level."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from ...files.writing import Content, checksum_of
from ...kit.findings import Finding, refusal


def copy_name(name: str) -> str:
    """Return the name of the hidden copy that a file has if another program saves over it."""
    return f".{name}.exported"


def is_a_copy(name: str) -> bool:
    return name.startswith(".") and name.endswith(".exported")


@dataclass
class Output:
    # By their paths in the output folder, with `/`. Each is made when it is written, so one at a time is in memory.
    files: dict[str, Callable[[], Content]] = field(default_factory=dict)
    # Files that another program takes over: each is written if it is not there, and is never replaced or removed.
    seeds: dict[str, Content] = field(default_factory=dict)
    # What is written in place of a file that such a program has saved. The listing still has the file's own checksum.
    instead: dict[str, Content] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)  # What the format, or some of its readers, cannot carry.
    facts: dict[str, Any] = field(default_factory=dict)  # For the head of the tag table.
    checksums: dict[str, str] = field(default_factory=dict)  # Of the files that have been made so far.

    def add(self, name: str, content: Content) -> None:
        self.files[name] = lambda: content

    def include(self, other: "Output") -> None:
        """Take in another format's output. The two may share a file, a finding, or a fact that is a list."""
        for name in self.files.keys() & other.files.keys():
            if self.checksum(name) != other.checksum(name):
                cause = "Two formats, or a kit and a level, would write different contents under this name."
                raise refusal("would-overwrite", name, cause, "Rename the image, the piece or the level.")
        self.files |= other.files
        self.instead |= other.instead
        self.seeds |= other.seeds
        self.checksums |= other.checksums
        self.findings = list(dict.fromkeys(self.findings + other.findings))
        for key, value in other.facts.items():
            self.facts[key] = list(dict.fromkeys(self.facts[key] + value)) if key in self.facts else value

    def checksum(self, name: str) -> str:
        if name not in self.checksums:
            self.make(name)
        return self.checksums[name]

    def make(self, name: str) -> Content:
        content = self.files[name]()
        if name not in self.checksums:
            self.checksums[name] = checksum_of(content)
        return content

    def let_go(self) -> None:
        """Keep only the files' names. What makes them refers back to the plan, which would wait for the collector."""
        self.files = dict.fromkeys(self.files, tuple)

    def __iter__(self) -> Iterator[tuple[str, Content]]:
        return ((name, self.instead.get(name) or self.make(name)) for name in self.files)
