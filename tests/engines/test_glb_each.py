"""A .glb for each piece, beside the kit's own."""

import json
from pathlib import Path

import numpy as np
from support import art, parts
from support.engines import assimp
from support.gltf import Glb
from support.programs import validator_messages


def test_each_file_is_valid_and_holds_its_piece_with_the_shared_image(run, folder):
    kit = art.block_set('kit = "0-0"\n"my ramp" = { all = "1-1", shape = "ramp", glow = 2 }', 'name = "kit"')
    run("export", kit, "-o", "out", "--format", "glb,glb-each")
    run("check", "out/kit.glb")
    whole = Glb("out/kit.glb")
    for row in json.loads(Path("out/kit.tags.json").read_text(encoding="utf-8"))["pieces"]:
        own = Glb(path := f"out/{row['file']}.glb")
        assert own.names == [row["mesh"]]
        assert [image["uri"] for image in own.json["images"]] == ["kit.each.png"]
        for attribute in ("POSITION", "NORMAL", "TEXCOORD_0"):
            assert np.array_equal(own.corners(row["mesh"], attribute), whole.corners(row["mesh"], attribute))
        assert {message["code"] for message in validator_messages(path)} <= {
            "URI_GLB",
            "IO_ERROR",
        }  # It is given no folder.
        assert len(parts.corners(assimp.load(path), "positions")) == row["triangles"]
