"""Whatever happens to a block set, each id means what it meant."""

import re
import shutil
from pathlib import Path

import pytest
from support import art
from support.histories import NAMES, History

from blocktools.cli.command import main
from blocktools.cli.host import Host


class BlockSets(History):
    def __init__(self, seed):
        super().__init__(seed, lambda arguments: main(arguments, Host()))
        self.blocks = {}
        self.path = Path("kit.toml")
        self.used = set()

    def arguments(self):
        lines = [
            f'{name} = {{ all = "0-0", boxes = [[0, 0, 0, 1, 1, {height}]]{tag and f", tag = {tag!r}"} }}'
            for name, (height, tag) in self.blocks.items()
        ]
        return [art.block_set("\n".join(lines), 'name = "kit"', path=self.path)]

    def fresh_name(self):
        """A name that comes back is the same piece, by the rules."""
        name = self.chance.choice(NAMES)
        while name in self.used:
            name += self.chance.choice("ab")
        self.used.add(name)
        return name

    def step_add(self):
        self.blocks[self.fresh_name()] = self.new_height(), ""

    def step_add_with_a_tag_that_was_proposed_before(self):
        retired = re.findall(r'"tag": "(\w+)"[^}]*"auto"', self.lock.read_text().partition('"retired"')[2])
        self.blocks[self.fresh_name()] = self.new_height(), self.chance.choice([*retired, f"Q{self.made}"])

    def step_remove(self):
        if len(self.blocks) > 1:
            del self.blocks[self.chance.choice(sorted(self.blocks))]

    def step_rename(self):
        self.blocks[self.fresh_name()] = self.blocks.pop(self.chance.choice(sorted(self.blocks)))

    def step_rename_the_file(self):
        old = self.path
        self.path = Path(f"{self.fresh_name()}.toml")
        self.chance.choice([old.unlink, old.exists])()

    def step_merge_two_branches(self):
        """The game has been built from the first. Older locks are gone from the branch."""
        base = self.lock.read_bytes()
        start = dict(self.blocks)
        meanings = dict(self.meanings)
        self.step_add()
        self.step_add()
        self.export()
        theirs = self.blocks
        self.blocks = start
        self.meanings = meanings
        self.lock.replace("theirs.json")
        self.lock.write_bytes(base)
        Path("base.json").write_bytes(base)
        shutil.rmtree("out")
        self.step_add()
        self.export()
        assert self.run("merge", self.lock, "theirs.json", "base.json")[0] == 0
        self.blocks = theirs | self.blocks
        self.locks = []

    def follow(self, text):
        for name, tag in re.findall(r'block "(\w+)": .*such as "(\w+)"', text):
            self.blocks[name] = self.blocks[name][0], tag
        self.arguments()
        return super().follow(text)


@pytest.mark.usefixtures("folder")
@pytest.mark.parametrize("seed", range(30))
def test_any_history_of_a_block_set_keeps_its_ids(seed):
    BlockSets(seed).play(20)
