import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from blocktools.files.names import safe_name
from blocktools.kit import naming


@pytest.mark.parametrize(
    ("label", "name", "tag"),
    [
        ("StationA1", "Station", "A1"),
        ("Wall2A1", "Wall2", "A1"),
        ("駅A1", "駅", "A1"),
        ("TNT_A1", "TNT", "A1"),
        ("TrainTR1", "Train", "TR1"),
        ("lamp post-LP", "lamp post", "LP"),
    ],
)
def test_a_label_splits(label, name, tag):
    assert naming.split(label) == (name, tag)


@pytest.mark.parametrize("label", ["Cube", "StationA1.001", "TNTA1", "A1", "_A1", "Door.L", "floor_B", "WallA1\n"])
def test_a_label_without_a_tag_is_all_name(label):
    assert naming.split(label) == (label, "")


@settings(derandomize=True)
@given(st.text("aB1_- .駅", min_size=1), st.from_regex(naming.TAG, fullmatch=True))
def test_joining_and_splitting_gives_both_back(name, tag):
    assert naming.split(naming.join(name, tag)) == (name, tag)


def test_proposed_tags_recall_the_name():
    proposer = naming.TagProposer(["SA"])
    names = ["grass_block", "stone", "sand", "RoadCorner", "wall_02", "écran", "駅"]
    assert [proposer.propose(name) for name in names] == ["GB", "ST", "SN", "RC", "W2", "EC", "P1"]


def test_thousands_of_like_names_get_different_short_tags():
    proposer = naming.TagProposer([])
    tags = {proposer.propose(f"tile_{number}") for number in range(20_000)}
    assert len(tags) == 20_000
    assert all(naming.TAG.fullmatch(tag) and len(tag) <= 3 for tag in tags)


@pytest.mark.parametrize(
    ("name", "file"),
    [
        ("../../up", "______up"),
        ("C:\\x", "C__x"),
        ("nul", "nul_"),
        ("COM1", "COM1_"),
        ("end. ", "end__"),
        ("駅 1", "駅 1"),
    ],
)
def test_file_names_stay_in_their_folder_and_suit_windows(name, file):
    assert safe_name(name) == file
