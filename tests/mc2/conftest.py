"""Leads the tests to the built ascrig, and to the tests of the projects in ops/, whose references they share."""

import os
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
os.environ["ASCRIG"] = str(Path(os.environ["ASCRIG_BUILD_DIR"]).resolve() / "bin/ascrig")
sys.path += [str(ROOT / "ops"), *map(str, (ROOT / "ops").glob("*/tests"))]
