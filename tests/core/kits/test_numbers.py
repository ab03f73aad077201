import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from blocktools.formats.common.numbers import Rows


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 2**31), st.floats(-1e9, 1e9, width=32)), min_size=1))
def test_numbers_read_back(rows):
    whole, real = map(np.array, zip(*rows))
    text = Rows("%d;%f\n", np.array([0, len(rows)]), whole, real)[0].decode()
    assert "e" not in text
    assert "-0\n" not in text
    for line, (number, value) in zip(text.splitlines(), rows, strict=True):
        first, second = line.split(";")
        assert first == str(number)
        assert abs(float(second) - value) <= 6e-7


def test_runs_are_cut_across_batches():
    starts = np.array([0, 0, 5, 8192, 8192, 20_000, 20_000])
    rows = Rows("%d,", starts, np.arange(20_000))
    for run in range(6):
        assert rows[run] == "".join(f"{number}," for number in range(starts[run], starts[run + 1])).encode()
