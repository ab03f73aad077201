"""The script that cli/launching.py has Blender run. Its one argument is a JSON file to read and to answer in."""

import importlib
import importlib.util
import json
import sys
from contextlib import redirect_stderr, redirect_stdout
from io import StringIO
from pathlib import Path


def main() -> None:
    # The package is loaded by its path. The folder around it may hold a NumPy for another Python than Blender's.
    spec = importlib.util.spec_from_file_location("blocktools", Path(__file__).parent.parent / "__init__.py")
    assert spec is not None
    sys.modules["blocktools"] = importlib.util.module_from_spec(spec)
    host = importlib.import_module("blocktools.blender.host")
    exchange = Path(sys.argv[-1])
    with redirect_stdout(StringIO()) as stdout, redirect_stderr(StringIO()) as stderr:
        status = host.run_command(json.loads(exchange.read_text())["argv"])
    exchange.write_text(json.dumps({"status": status, "stdout": stdout.getvalue(), "stderr": stderr.getvalue()}))


if __name__ == "__main__":
    main()
