"""What git knows of a file. Without git, or outside a checkout, it knows nothing. Nothing here changes a repository."""

import os
from pathlib import Path
from typing import NamedTuple

_USUAL_BRANCHES = ("main", "master", "trunk")


class Stages(NamedTuple):
    """A file in a merge that has stopped. The base is empty if both sides have made the file."""

    base: bytes
    ours: bytes
    theirs: bytes


def checkout_of(folder: Path) -> Path | None:
    return next((each for each in (folder, *folder.parents) if (each / ".git").exists()), None)


def is_busy(folder: Path) -> bool:
    """Tell whether git is changing the files of the checkout just now, or is in the middle of a rebase."""
    checkout = checkout_of(folder)
    if checkout is None:
        return False
    own = checkout / ".git"
    if own.is_file():  # A worktree or a submodule.
        own = checkout / os.fsdecode(own.read_bytes()).removeprefix("gitdir:").strip()
    return any((own / name).exists() for name in ("index.lock", "rebase-merge", "rebase-apply"))


def default_branch(folder: Path) -> list[str]:
    """Return the refs of the branch that ships: first the server's, which others have seen, and then this clone's."""
    if checkout_of(folder) is None:
        return []
    rows = _lines(folder, "for-each-ref", "--format=%(refname) %(symref) %(upstream)", "refs/heads", "refs/remotes")
    refs = {name: (target, upstream) for name, target, upstream in (row.split(" ") for row in rows)}
    heads = sorted((name for name in refs if name.endswith("/HEAD")), key=lambda name: "/origin/" not in name)
    names = [
        *_lines(folder, "config", "blocktools.defaultBranch"),
        *(refs[head][0].removeprefix(head.removesuffix("HEAD")) for head in heads),
        *_lines(folder, "config", "init.defaultBranch"),
        *_USUAL_BRANCHES,
    ]
    for name in names:
        _, upstream = refs.get(f"refs/heads/{name}", ("", ""))
        spellings = f"refs/remotes/{name}", upstream, f"refs/remotes/origin/{name}", f"refs/heads/{name}"
        if found := [ref for ref in dict.fromkeys(spellings) if ref in refs]:
            return found
    return []


def file_on(ref: str, path: Path) -> bytes:
    return _ask(path.parent, "cat-file", "blob", f"{ref}:./{path.name}")


def file_before_last_change(text: str, ref: str, path: Path) -> bytes:
    """Return the file as it was before the last commit of that branch which put the text in or took it out."""
    commit = _lines(path.parent, "log", "--first-parent", "-1", "--format=%H", f"-S{text}", ref, "--", path.name)
    return file_on(f"{commit[0]}^", path) if commit else b""


def parents_of_last_merge(ref: str, folder: Path) -> list[str]:
    """Return the commits that the branch's last merge has joined, its own first."""
    return "".join(_lines(folder, "log", "--first-parent", "--merges", "-1", "--format=%P", ref)).split()


def last_shared_commit(ref: str, folder: Path) -> str:
    return "".join(_lines(folder, "merge-base", "HEAD", ref))


def files_holding(text: str, pattern: str, ref: str, folder: Path) -> list[bytes]:
    """Return those files on the ref whose names match the pattern, and that hold the text."""
    names = _ask(folder, "grep", "--full-name", "-lzF", "-e", text, ref, "--", f":(top){pattern}").split(b"\0")[:-1]
    return [_ask(folder, "cat-file", "blob", os.fsdecode(name)) for name in names]


def stages_of(path: Path) -> Stages | None:
    stages = Stages(*(file_on(f":{number}", path) for number in (1, 2, 3)))
    return stages if stages.ours and stages.theirs else None


def merged_lines(stages: Stages) -> tuple[bytes, bool]:
    """Return the file as git merges any text, and whether that has conflict marks."""
    from tempfile import TemporaryDirectory

    with TemporaryDirectory() as folder:
        for name, content in stages._asdict().items():
            Path(folder, name).write_bytes(content)
        is_clean = _run(Path(folder), "merge-file", "ours", "base", "theirs") is not None
        return Path(folder, "ours").read_bytes(), not is_clean


def _lines(folder: Path, *arguments: str) -> list[str]:
    return os.fsdecode(_ask(folder, *arguments)).splitlines()


def _ask(folder: Path, *arguments: str) -> bytes:
    return _run(folder, *arguments) or b""


def _run(folder: Path, *arguments: str) -> bytes | None:
    """Return what git prints, or None if it fails."""
    import shutil  # Here, since most exports never ask.
    import subprocess

    program = shutil.which("git")
    if program is None:
        return None
    environment = os.environ | {"GIT_NO_LAZY_FETCH": "1"}
    command = [program, "-C", str(folder), *arguments]
    done = subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    return None if done.returncode else done.stdout
