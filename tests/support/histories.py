"""Seeded histories of a kit, in which a game's view of the ids is checked after every export.

Each piece has a height of its own, by which it is known whatever it is called.
"""

import json
import random
import re
import shutil
from contextlib import redirect_stderr, redirect_stdout
from io import StringIO
from pathlib import Path

NAMES = ["stone", "stove", "sand", "oak", "door", "mud", "mushroom", "wall"]


class History:
    """A subclass has the steps, as methods that start with `step_`, and `arguments` for its export."""

    def __init__(self, seed, main):
        self.chance = random.Random(seed)
        self.main = main
        self.meanings = {}
        self.made = 0
        self.log = []
        self.lock = Path("kit.lock.json")
        self.locks = []

    def new_height(self):
        self.made += 1
        return self.made / 128

    def run(self, *arguments):
        with redirect_stdout(printed := StringIO()), redirect_stderr(printed):
            status = self.main([str(each) for each in arguments])
        self.log.append(f"{arguments}: {printed.getvalue()}")
        assert "Traceback" not in printed.getvalue(), self.log
        return status, printed.getvalue()

    def play(self, count):
        steps = [getattr(self, name) for name in dir(self) if name.startswith("step_")]
        for step in [self.step_add, self.step_add, *self.chance.choices([self.step_add, *steps], k=count)]:
            self.log.append(step.__name__)
            step()
            self.export()
        assert len(self.meanings) > 1

    def export(self):
        status, text = self.run("export", *self.arguments(), "--format", "glb", "-o", "out")
        if status:
            status, _ = self.run("export", *self.arguments(), "--format", "glb", "-o", "out", *self.follow(text))
        assert status == 0, "\n".join(self.log)
        (table,) = Path("out").glob("*.tags.json")
        for row in json.loads(table.read_text(encoding="utf-8"))["pieces"]:
            height = round((row["max"][1] - row["min"][1]) * 128)
            assert self.meanings.setdefault(row["id"], height) == height, "\n".join(self.log)
        self.locks.append(self.lock.read_bytes())

    def follow(self, text):
        """The flags that the remedy names."""
        return re.findall("--moved", text)[:1]

    def step_revert_the_lock(self):
        """The table is then the only evidence."""
        if Path("out").exists():
            self.lock.write_bytes(self.chance.choice(self.locks))

    def step_delete_the_lock(self):
        self.lock.unlink()

    def step_delete_the_output(self):
        shutil.rmtree("out")
