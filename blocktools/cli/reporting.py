"""What the command prints."""

import json
import sys
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from typing import TextIO

from ..files.writing import PARTLY_WRITTEN
from ..kit.findings import Finding, has_errors, listing, tally
from ..kit.fixes import to_be_fixed
from ..pipeline import Plan

_SHOWN = 10  # Findings of one kind that are printed in full.
_SHOWN_OF = {"merged": 1}  # Half of a pack's models may have this note.


def print_findings(findings: Sequence[Finding], stream: TextIO) -> None:
    """Print the findings kind by kind. Errors come last, nearest the prompt."""
    groups = defaultdict(list)
    for finding in sorted(findings, key=lambda finding: ("note", "warning", "error").index(finding.severity)):
        groups[finding.severity, finding.code].append(finding)
    for (severity, code), group in groups.items():
        shown = _SHOWN_OF.get(code, _SHOWN)
        for finding in group[:shown]:
            print(f"{severity} [{code}] {finding}", file=stream)
        if rest := [finding.piece or finding.place for finding in group[shown:]]:
            names = listing(list(dict.fromkeys(rest)), 1000 if code == "retired-tag" else 20)
            print(f"{severity} [{code}] and {len(rest):,} more (`check --json` lists all): {names}", file=stream)


def summary(findings: Sequence[Finding]) -> str:
    fixable = len(to_be_fixed(findings))
    return f"{tally(findings)}; --fix mends {fixable:,}" if fixable else tally(findings)


def print_json(findings: Sequence[Finding]) -> None:
    rows = [{key: value for key, value in asdict(finding).items() if key != "answers"} for finding in findings]
    print(json.dumps({"ok": not has_errors(findings), "findings": rows}, indent=1))


def print_failure(findings: Sequence[Finding], as_json: bool) -> None:
    if as_json:
        print_json(findings)
    else:
        print_findings(findings, sys.stderr)
        is_partial = any(finding.code == PARTLY_WRITTEN for finding in findings)
        print(f"{summary(findings)}.{'' if is_partial else ' Nothing was written.'}", file=sys.stderr)


def print_report(plan: Plan) -> None:
    print_findings(plan.findings, sys.stderr)
    for finding in plan.review.fixed:
        print(f"fixed [{finding.code}] {finding.place}: {finding.fixes[0].label}")
    removed = [f"removed {listing(plan.removed)}"] if plan.removed else []
    print(*plan.changes.lines(), *removed, plan, *plan.summaries, sep="\n")
