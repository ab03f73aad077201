"""Maps as text, and their Python API."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from blocktools.kit.findings import InputError
from blocktools.levels import Map, Notation

CLEAN = ":...:...:...\nA1..TR1.R1>.\n:...:...:...\n:...B2^.:...\n"
TAGS = ("A1", "B2", "R1", "TR1", "WALL")


def pieces(map_):
    return [[map_[column, line] for column in range(map_.size[0])] for line in range(map_.size[1])]


def mistakes(text, notation=None):
    with pytest.raises(InputError) as error:
        Map.parse(text, notation or Notation(), TAGS, "m.txt")
    return [str(finding) for finding in error.value.findings]


def test_tags_land_in_their_cells_and_match_whole():
    map_ = Map.parse(CLEAN)
    assert pieces(map_) == [["A1", "TR1", "R1>"], ["", "B2^", ""]]
    assert (map_.find("R1"), map_.find("TR1"), map_.find("R1>"), map_.find("R1v")) == ([(2, 0)], [(1, 0)], [(2, 0)], [])
    assert map_.text() == CLEAN


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "      \n"),
        CLEAN.rstrip("\n"),
        CLEAN + "\n\n  \n\n",
        "\nA1..TR1.R1>\n:\n    B2^",
        ":...:...:...:\nA1..TR1.R1>.:\n:...:...:...:\n:...B2^.:...:\n:...:...:...:\n",
        ".A1 :...:R1>\n....TR1\n.....B2^\n",
    ],
)
def test_the_way_a_file_is_saved_changes_nothing(text, tmp_path):
    (tmp_path / "m.txt").write_bytes(text.encode())
    assert Map.read(tmp_path / "m.txt") == Map.parse(text) == Map.parse(CLEAN)


@pytest.mark.parametrize(
    ("line", "place", "words"),
    [
        ("A1..TR2.", "2:5", ["TR2", 'mean "TR1"']),
        ("A1..A7..", "2:5", ['mean "A1"']),
        ("A1..b3..", "2:5", ['"b3"', 'mean "B2"']),
        ("A1..B2?.", "2:7", ['"?" is stray', 'mean "B2"']),
        ("A1...#..", "2:6", ['"#"', "[legend]"]),
        ("A1\tB2\tA1", "2:3", ["tab"]),
        ("A1..Ａ１", "2:5", ["full-width", 'plain "A"']),
        ("A1..\u3000", "2:5", ["full-width", "U+3000"]),
        ("A1..駅", "2:5", ["full-width"]),
        ("A1..\u00a0", "2:5", ["invisible", "U+00A0"]),
        ("...TR1..", "2:4", ['"TR1" crosses']),
        ("WALL>...", "2:1", ['"WALL>" crosses', "Widen"]),
    ],
)
def test_a_mistake_has_its_place_and_remedy(line, place, words):
    (message,) = mistakes(f":...:...\n{line}\n")
    assert message.startswith(f"m.txt:{place}: "), message
    assert all(word in message for word in words), message


def test_a_map_without_rulers_is_not_misread():
    assert "shares a cell" in mistakes("A1..\nB2..\n")[0]


def test_all_mistakes_come_in_one_run_and_repeats_are_counted():
    first, second = mistakes(":\nZ9..Z9..Z9..\n:\n....!\n")
    assert "m.txt:2:1" in first
    assert "2 more cells" in first
    assert "m.txt:4:5" in second


def test_a_legend():
    notation = Notation((1, 1), {"█": "WALL", ".": "A1", ">": "B2>", "_": ""})
    map_ = Map.parse("█.>\n: _█\n", notation)
    assert pieces(map_) == [["WALL", "A1", "B2>", ""], ["", "", "", "WALL"]]
    assert map_.text() == "█.>:\n:::█\n"
    assert "m.txt:1:2" in mistakes("█x", notation)[0]
    assert pieces(Map.parse("W>..W", Notation((4, 1), {"W": "WALL>"}))) == [["WALL^", "WALL>"]]


def test_a_piece_that_does_not_fit_its_cell_is_not_written():
    map_ = Map.empty(1, 1)
    map_[0, 0] = "WALL>"
    with pytest.raises(InputError, match="Widen cell_chars"):
        map_.text()
    assert map_.text(Notation((5, 1))) == "WALL>\n"


def test_editing():
    map_ = Map.parse(CLEAN)
    assert map_.replace("R1", "B2") == 1
    assert pieces(map_) == [["A1", "TR1", "B2>"], ["", "B2^", ""]]
    assert map_.replace("B2^", "A1<") == 1
    map_.fill((0, 0), (1, 2), "R1")
    map_.paste((2, 1), map_.copy((1, 0)), clear=False)
    assert pieces(map_) == [["R1", "TR1", "B2>", ""], ["R1", "A1<", "TR1", "B2>"], ["", "", "A1<", ""]]
    map_.paste((0, 0), Map.empty(4, 2))
    assert map_.find("A1") == [(2, 2)]
    assert len(map_.find("")) == 11


def test_edits_outside_the_map_or_with_no_tag_are_refused():
    map_ = Map.parse(CLEAN)
    for edit in (lambda: map_[3, 0], lambda: map_.fill((2, 0), (2, 1), "A1"), lambda: map_.paste((-1, 0), map_)):
        with pytest.raises(IndexError):
            edit()
    with pytest.raises(ValueError, match="no tag"):
        map_[0, 0] = "STONE"
    assert map_ == Map.parse(CLEAN)


def test_a_huge_map_is_refused_before_it_is_filled_out():
    with pytest.raises(InputError, match="limit is 16,777,216"):
        Map.parse("." * 400_000 + "\n" * 400_000 + ".")


@settings(derandomize=True, deadline=None)
@given(st.data(), st.integers(1, 6), st.integers(1, 6), st.integers(1, 7), st.integers(1, 3))
def test_any_map_survives_being_written_and_read(data, columns, lines, width, height):
    piece = st.from_regex(r"[A-Z][A-Z0-9]{1,3}[>^<]?", fullmatch=True)
    choices = data.draw(st.lists(piece, min_size=1, max_size=5))
    notation = Notation((width, height), {key: each for key, each in zip("#é>v'", choices) if len(each) > width})
    map_ = Map.empty(columns, lines, notation)
    for cell in np.ndindex(columns, lines):
        map_[cell] = data.draw(st.sampled_from(["", *choices]))
    assert Map.parse(map_.text(), notation) == map_


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.text("A1R.: >v\n\r\t駅\0é", max_size=30) | st.text(max_size=20), st.sampled_from([(4, 2), (1, 1), (2, 1)]))
def test_any_text_is_a_map_or_a_finding(text, cell_chars):
    try:
        map_ = Map.parse(text, Notation(cell_chars), TAGS)
    except InputError as error:
        assert error.findings
    else:
        assert set(map_.tags.astype(str).ravel()) <= {"", *TAGS}


def test_a_row_of_the_legend_s_keys_is_no_title():
    assert Map.parse("######\n##..##\n", Notation((2, 1), {"##": "WA"})).find("WA")[:3] == [(0, 0), (1, 0), (2, 0)]
