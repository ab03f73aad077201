"""What a format makes of a kit or a level."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from ...files.writing import Content, checksum_of
from ...kit.findings import Finding


@dataclass
class Output:
    # By their paths in the output folder, with `/`. Each is made when it is written, so one at a time is in memory.
    files: dict[str, Callable[[], Content]] = field(default_factory=dict)
    # Files that another program takes over: each is written if it is not there, and is never replaced or removed.
    seeds: dict[str, Content] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)  # What the format, or some of its readers, cannot carry.
    facts: dict[str, Any] = field(default_factory=dict)  # For the head of the tag table.
    checksums: dict[str, str] = field(default_factory=dict)  # Of the files that have been made so far.

    def add(self, name: str, content: Content) -> None:
        self.files[name] = lambda: content

    def include(self, other: "Output") -> None:
        """Take in another format's output. The two may share a file, a finding, or a fact that is a list."""
        self.files |= other.files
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

    def __iter__(self) -> Iterator[tuple[str, Content]]:
        return ((name, self.make(name)) for name in self.files)
