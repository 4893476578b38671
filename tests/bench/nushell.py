"""Times `vulkan matrix multiply` beside Nushell's own `matrix multiply`."""

from __future__ import annotations

import json
import subprocess
from pathlib import Path

from measure import Row

SIDE = 1024


def measure_nushell(nu: str, plugin: str, rounds: int) -> Row:
    script = Path(__file__).with_name("multiply.nu")
    command = [
        nu,
        "--plugins",
        str(Path(plugin).resolve()),
        "--no-config-file",
        str(script),
        str(SIDE),
        str(rounds),
    ]
    found = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    title = f"vulkan matrix multiply  {SIDE}x{SIDE}x{SIDE}  f64"
    return Row(
        "nushell",
        title,
        found["ours"],
        found["native"],
        2 * SIDE**3 / 1e9,
        "GFLOP/s",
        found["agree"],
    )
