"""One thing for each name."""

import ast
import os
from collections import defaultdict
from pathlib import Path

import twicefit

SOURCE = Path(twicefit.__file__).parent
# A table of data and a table in a report: each is the ordinary word in its field.
SHARED = {"Table": ["formulas/data/table.py", "reporting/document/blocks.py"]}


def test_no_two_public_classes_share_a_name():
    files = defaultdict(list)
    # Some of the package's folders are links, which rglob does not follow.
    found = os.walk(SOURCE, followlinks=True)
    paths = [Path(top, name) for top, _, names in found for name in names if name.endswith(".py")]
    for path in sorted(paths):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ClassDef) and not node.name.startswith("_"):
                files[node.name].append(path.relative_to(SOURCE).as_posix())
    assert {name: places for name, places in files.items() if len(places) > 1} == SHARED
