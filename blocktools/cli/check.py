"""`blocktools check` and `blocktools tags`."""

import json
import re
import sys
from argparse import Namespace

from .. import pipeline
from ..base.shown_paths import shown_path
from ..files.writing import write_file
from ..formats.gltf import table_reader
from ..formats.tables import tag_table
from ..kit.findings import InputError, counted, has_errors, refusal
from ..output.table_check import check_glb
from . import reporting
from .host import Host
from .jobs import load_jobs, part_levels, planner_for, selection_of, sources_of


def run_check(arguments: Namespace, host: Host) -> int:
    findings = []
    subjects = []
    changes = []
    try:
        sources, levels = part_levels(sources_of(arguments))
        are_glbs = bool(sources) and all(path.suffix.lower() == ".glb" for path in sources)
        if are_glbs and not levels and not selection_of(arguments).is_for_models:
            for path in sources:
                actual, found = check_glb(path)
                subjects.append(f"{shown_path(path)}: {counted(len(actual['pieces']), 'piece')}")
                findings += found
        else:
            jobs = load_jobs(sources, arguments, host, bool(levels))
            subjects = [f"{kit.name}: {counted(len(kit.pieces), 'piece')}" for kit, _ in jobs]
            plans, findings = pipeline.check(jobs, planner_for(jobs, levels, arguments, host))
            changes = [line for plan in plans for line in plan.changes.lines()]
    except InputError as error:
        findings += error.findings
    if arguments.json:
        reporting.print_json(findings)
    else:
        reporting.print_findings(findings, sys.stdout)
        for line in changes:
            print(f"An export would have {line}")
        print("; ".join([*subjects, reporting.summary(findings)]))
    return int(has_errors(findings))


def run_tags(arguments: Namespace, _: Host) -> int:
    found = table_reader.read_table(arguments.file)
    del found["flat"]
    if target := arguments.output:
        if target.exists():
            raise refusal("would-overwrite", target, "It exists already.", "Name another file, or delete it first.")
        write_file(target, tag_table.encode(found))
        print(f"{counted(len(found['pieces']), 'piece')} in {shown_path(target)}")
        return 0
    if arguments.json:  # In ASCII, since PowerShell reads what a program prints in a code page.
        print(re.sub("[^\0-\x7f]+", lambda text: json.dumps(text[0])[1:-1], tag_table.encode(found).decode()), end="")
        return 0
    print(f"{'id':>5}  {'tag':<4}  {'primitive':>9}  {'triangles':>9}  name")
    for row in sorted(found["pieces"] + found["retired"], key=lambda row: row["id"]):
        remark = " (proposed tag)" if "auto" in row else ""
        if "mesh" not in row:
            remark = " (retired)"
        numbers = f"{row.get('first_primitive', ''):>9}  {row.get('triangles', ''):>9}"
        print(f"{row['id']:>5}  {row['tag']:<4}  {numbers}  {row['name']}{remark}")
    return 0
