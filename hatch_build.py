"""Install the three top-level layers as sub-packages of twicefit."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

LAYERS = ("formulas", "validation", "reporting")


class LayersHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        for layer in LAYERS:
            link = root / "src" / "twicefit" / layer
            if version != "editable":
                build_data["force_include"][str(root / layer)] = f"twicefit/{layer}"
            elif not link.is_symlink():
                link.symlink_to(Path("..", "..", layer), target_is_directory=True)
