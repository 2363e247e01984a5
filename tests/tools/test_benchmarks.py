import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
RUN_BESIDE_A_PEER = "audit_peer_server"


def test_every_benchmark_imports_from_the_root():
    files = [path.relative_to(ROOT) for path in ROOT.glob("*/benchmarks/*.py")]
    names = [".".join(f.with_suffix("").parts) for f in files if f.stem != RUN_BESIDE_A_PEER]
    assert "fast.benchmarks.__main__" in names
    subprocess.run([sys.executable, "-c", f"import {', '.join(names)}"], cwd=ROOT, check=True)
