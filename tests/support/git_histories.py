"""Seeded histories of a team in real git. What the default branch has shipped is noted here, and must hold for good.

Each block has a number among its properties, by which it is known whatever its name, tag and id.
"""

import json
import random
import re
import subprocess
import sys
import tomllib
from contextlib import redirect_stderr, redirect_stdout
from io import StringIO
from pathlib import Path

from blocktools.cli.command import main
from blocktools.cli.host import Host

from . import art
from .programs import ENVIRONMENT

LOCK = "kit.lock.json"
DRIVER = f'"{sys.executable}" -m blocktools merge %A %B %O'
_NAMES = ["stone", "stove", "stool", "sand", "salt", "oak", "oat", "fence", "fern"]
_FEATURES = ("one", "two")
_ALONE = {"GIT_CONFIG_GLOBAL": "", "GIT_CONFIG_NOSYSTEM": "1", "GIT_EDITOR": "true"}


def git(*arguments, may_fail=False):
    command = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", *arguments]
    done = subprocess.run(command, env=ENVIRONMENT | _ALONE, capture_output=True, text=True, check=False)
    assert may_fail or done.returncode == 0, done.stdout + done.stderr
    return done


def start_repository(branch="main", driver=""):
    git("init", "-b", branch)
    Path(".gitignore").write_text("build/\n")
    if driver:
        Path(".gitattributes").write_text("*.lock.json merge=blocktools\n")
        git("config", "merge.blocktools.driver", driver)


def commit():
    git("add", "-A")
    git("commit", "--allow-empty", "-m", "work")


def changed_files():
    return git("status", "--porcelain", "--untracked-files=no").stdout


def _blocks_in(text):
    text = re.sub(r"(?ms)^<<<<<<<.*?^>>>>>>>.*?$", "", text)  # The base of a criss-cross merge may have conflicts.
    blocks = [next(iter(tomllib.loads(line).items())) for line in text.splitlines() if "shape" in line]
    return {each["properties"]["n"]: (name, each.get("tag", ""), each["shape"]) for name, each in blocks}


class Team:
    def __init__(self, seed):
        self.chance = random.Random(seed)
        self.driver = (DRIVER, "", DRIVER, "no-such-program %A")[seed % 4]
        self.default = ("main", "master", "live")[seed % 3]
        self.branch = self.default
        self.made = 0
        self.names = []
        self.piece_of_id = {}
        self.id_of_piece = {}
        self.piece_of_node = {}
        self.log = []

    def play(self, count, meanwhile=lambda: None):
        start_repository(self.default, self.driver)
        if self.default == "live":
            git("config", "blocktools.defaultBranch", "live")
        self.save({})
        self.edit(self.add)
        meanwhile()
        for branch in _FEATURES:
            git("branch", branch)
        edits = [self.add, self.add, self.remove, self.rename]
        for _ in range(count):
            self.switch(self.chance.choice([self.default, *_FEATURES]))
            if self.chance.random() < 0.6:
                self.edit(self.chance.choice(edits))
            else:
                self.chance.choice([self.merge, self.merge, self.rebase, self.squash])()
        self.switch(self.default)
        for branch in _FEATURES:
            self.join("merge", branch)

    def expect(self, holds):
        assert holds, "\n".join([*self.log, Path(LOCK).read_text(), Path("kit.toml").read_text()])

    def run(self, *arguments):
        with redirect_stdout(printed := StringIO()), redirect_stderr(printed):
            status = main(list(arguments), Host())
        self.log.append(f"  {arguments[0]}: {printed.getvalue()}")
        return status, printed.getvalue()

    @property
    def blocks(self):
        return _blocks_in(Path("kit.toml").read_text())

    def save(self, blocks):
        """Two branches may have taken one name. The later block then has a written tag, and gives way."""
        lines = {}
        for number, (name, tag, shape) in sorted(blocks.items()):
            own = name if name not in lines and self.may_be_called(name, tag, blocks) else f"{name}{number}"
            written = f', tag = "{tag}"' * bool(tag)
            lines[own] = f'{own} = {{ all = "0-0", shape = "{shape}", properties = {{ n = {number} }}{written} }}'
        art.block_set("\n".join(lines.values()), 'name = "kit"')

    @staticmethod
    def may_be_called(name, tag, blocks):
        return not tag or (name, "") not in [block[:2] for block in blocks.values()]

    def fresh_name(self):
        name = self.chance.choice(_NAMES)
        while name in self.names:
            name += self.chance.choice("ab")
        self.names.append(name)
        return name

    def any_free_name(self, blocks):
        """With a written tag, a block may take a name that another has had."""
        free = [name for name in self.names if name not in [block[0] for block in blocks.values()]]
        return self.chance.choice([*free[-2:], self.fresh_name()])

    def add(self, blocks):
        self.made += 1
        shape = self.chance.choice(["cube"] * 5 + ["fence"])
        if self.chance.random() < 0.3:
            blocks[self.made] = self.any_free_name(blocks), f"Q{self.made}", shape
        else:
            blocks[self.made] = self.fresh_name(), "", shape

    def remove(self, blocks):
        if len(blocks) > 2:
            del blocks[self.chance.choice(sorted(blocks)[1:])]

    def rename(self, blocks):
        number = self.chance.choice(sorted(blocks))
        tag = next(row["tag"] for row in self.table() if self.piece_of(row) == (number, ""))
        blocks[number] = self.any_free_name(blocks), tag, blocks[number][2]

    def edit(self, change):
        blocks = self.blocks
        change(blocks)
        self.log.append(f"{change.__name__}: {blocks}")
        self.save(blocks)
        self.export()
        commit()

    def switch(self, branch):
        self.log.append(f"switch {branch}")
        git("switch", branch)
        self.branch = branch
        status, text = self.run("export", "kit.toml", "--format", "luanti")
        self.expect(not changed_files() and (status == 0 or "error [moved-ids]" in text))
        self.export()
        if changed_files():
            commit()

    def other_branch(self):
        return self.chance.choice([each for each in (self.default, *_FEATURES) if each != self.branch])

    def merge(self):
        self.join("merge", self.other_branch())

    def squash(self):
        self.join("merge", "--squash", self.other_branch())

    def rebase(self):
        if self.branch != self.default:
            self.join("rebase", self.other_branch())

    def join(self, *command):
        if self.branch == self.default:
            self.review(command[-1])
        self.log.append(" ".join(command))
        done = git(*command, may_fail=True)
        had_conflicts = done.returncode != 0
        while done.returncode:
            self.log.append(done.stdout + done.stderr)
            self.resolve()
            if command[0] == "merge":
                break
            done = git("rebase", "--continue", may_fail=True)
        before = Path(LOCK).read_bytes()
        needed_no_remedy = self.export()
        self.expect(had_conflicts or not needed_no_remedy or Path(LOCK).read_bytes() == before)
        commit()

    def review(self, branch):
        """A branch passes `--locked` before it lands. Nothing else can see a fast-forward, which runs no merge."""
        git("switch", branch)
        status, text = self.run("check", "kit.toml", "--locked")
        if status:
            self.expect("[moved-ids]" in text)
            self.branch = branch
            self.follow(text)
            self.export()
            commit()
            self.branch = self.default
        git("switch", self.default)

    def resolve(self):
        """Each block is as the side has it that changed it."""
        files = git("diff", "--name-only", "--diff-filter=U").stdout.split()
        self.expect(files)
        if "kit.toml" in files:
            base, ours, theirs = (_blocks_in(git("show", f":{stage}:kit.toml").stdout) for stage in (1, 2, 3))
            chosen = {n: theirs.get(n) if ours.get(n) == base.get(n) else ours.get(n) for n in ours | theirs}
            self.save({number: block for number, block in chosen.items() if block})
        if LOCK in files:
            self.expect(self.run("merge", LOCK)[0] == 0)
        git("add", "-A")

    def export(self):
        """Follow each remedy, and tell whether there was none to follow."""
        for attempt in range(4):
            status, text = self.run("export", "kit.toml", "--format", "luanti")
            if status == 0:
                if self.branch == self.default:
                    self.ship()
                return attempt == 0
            self.follow(text)
        return self.expect(False)

    def follow(self, text):
        if "blocktools merge" in text:
            self.expect(self.run("merge", LOCK)[0] == 0)
        tags = dict(re.findall(r'block "(\w+)": .*such as "(\w+)"', text))
        if tags or "only once" in text:
            self.save({n: (name, tags.get(name, tag), shape) for n, (name, tag, shape) in self.blocks.items()})

    def table(self):
        return json.loads(Path("build/kit/kit.tags.json").read_text())["pieces"]

    def piece_of(self, row):
        owner, _, role = row.get("auto", "").partition(":")
        row = next(each for each in self.table() if each["tag"] == owner) if role else row
        return row["properties"]["n"], role

    def ship(self):
        rows = {row["name"]: row for row in self.table()}
        for row in rows.values():
            piece = self.piece_of(row)
            self.expect(self.piece_of_id.setdefault(row["id"], piece) == piece)
            self.expect(self.id_of_piece.setdefault(piece, row["id"]) == row["id"])

        code = Path("build/kit/kit/init.lua").read_text()
        nodes = re.findall(r'register_node\("(\S+)", {description = "(\w+)"', code)
        shown = {node: self.piece_of(rows[name])[0] for node, name in nodes}
        shown |= {old: shown[new] for old, new in re.findall(r'register_alias\("(\S+)", "(\S+)"', code)}
        for node, number in (shown | self.piece_of_node).items():
            self.expect(shown.get(node) == (number if number in shown.values() else None))
        self.piece_of_node |= shown
