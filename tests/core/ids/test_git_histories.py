"""Whatever a team does in git, what the default branch has shipped keeps its meaning."""

import os
import shutil

import pytest
from support.git_histories import Team

pytestmark = [pytest.mark.usefixtures("folder"), pytest.mark.skipif(not shutil.which("git"), reason="There is no git.")]


@pytest.mark.parametrize("seed", range(int(os.environ.get("HISTORIES", "8"))))
def test_any_history_in_git_keeps_the_shipped_ids(seed):
    Team(seed).play(24)
