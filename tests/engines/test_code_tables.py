"""Each table in code is run by its own language, and prints what the JSON table holds."""

import csv
import sys

import pytest
from support.programs import call, toolchain

from blocktools.formats.tables import code_tables


def cpp(table, folder, scope="showcase_tags"):
    (folder / "main.cpp").write_text(f"""
        #include <cmath>
        #include <cstdio>
        #include "{table}"
        using namespace {scope};
        int main() {{
            for (const Piece& p : pieces)
                printf("%s|%d|%d|%d|%s\\n", p.tag, p.id, p.first_primitive, p.primitives, p.name);
            return pieces[id_EOF].id != id_EOF;
        }}""")
    call("g++", "-std=c++11", "-Wall", "-Wextra", "-pedantic", "-Werror", folder / "main.cpp", "-o", folder / "main")
    return call(folder / "main")


def py(table, _):
    code = """if True:
        import runpy, sys
        module = runpy.run_path(sys.argv[1])
        for tag, p in module["PIECES"].items():
            print(tag, module[tag], p["first_primitive"], p["primitives"], p["name"], sep="|")"""
    return call(sys.executable, "-X", "utf8", "-W", "error", "-c", code, table)


def lua(table, folder):
    (folder / "main.lua").write_text("""
        for tag, p in pairs(dofile(arg[1])) do
            print(table.concat({tag, p.id, p.first_primitive, p.primitives, p.name}, "|"))
        end""")
    return call("lua5.4", folder / "main.lua", table)


def ts(table, folder):
    (folder / "tags.ts").write_bytes(table.read_bytes())
    (folder / "main.ts").write_text("""
        import { pieces, Tag } from "./tags";
        declare const console: { log(text: string): void };
        // @ts-expect-error
        const unknown: Tag = "ZZZZ";
        for (const tag of Object.keys(pieces) as Tag[]) {
            const p = pieces[tag];
            console.log([tag, p.id, p.first_primitive, p.primitives, p.name].join("|"));
        }""")
    compiler = toolchain.NODE_MODULES / "typescript" / "bin" / "tsc"
    call("node", compiler, "--strict", "--lib", "es5", "--skipLibCheck", "main.ts", cwd=folder)
    return call("node", folder / "main.js")


def lines(rows):
    keys = ("tag", "id", "first_primitive", "primitives", "name")
    return sorted("|".join(str(row[key]) for key in keys) for row in rows)


@pytest.mark.parametrize("language", [cpp, py, lua, ts], ids=lambda language: language.__name__)
def test_table_runs(showcase, language, tmp_path):
    printed = language(showcase.folder / code_tables.file_name("showcase", language.__name__), tmp_path)
    assert sorted(printed.splitlines()) == lines(showcase.table["pieces"])


@pytest.mark.parametrize(("kit", "scope"), [("3d */ kit", "kit_3d_kit_tags"), ("駅", "kit_tags"), ("int", "int_tags")])
def test_any_kit_name_makes_a_namespace(kit, scope, tmp_path):
    rows = [{"tag": "EOF", "id": 0, "first_primitive": 0, "primitives": 1, "name": "line\\\t1"}]
    (tmp_path / "tags.hpp").write_bytes(code_tables.encode({"kit": kit, "pieces": rows}, "cpp"))
    assert cpp(tmp_path / "tags.hpp", tmp_path, scope).splitlines() == lines(rows)


def test_csv_holds_the_table_and_no_formula(showcase):
    with (showcase.folder / "showcase_tags.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    assert not any(row["name"].startswith(tuple("=+-@")) for row in rows)
    assert lines(row | {"name": row["name"].removeprefix("'")} for row in rows) == lines(showcase.table["pieces"])
