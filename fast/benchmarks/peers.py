"""Other packages, each in a virtual environment of its own. They are speed baselines only."""

import functools
import json
import subprocess
import sys
from pathlib import Path
from typing import Any

import platformdirs

REQUIREMENTS = {
    "statisticalrl": ["statisticalrl-learners==2.2507"],
    "smpybandits": ["SMPyBandits==0.9.7", "numpy==1.26.4", "scipy==1.13.1", "numba"],
    "mdpsolver": ["mdpsolver==0.10.2", "numpy"],
}


@functools.cache
def python_of(peer: str) -> Path:
    folder = platformdirs.user_cache_path("optimist") / "peers" / peer
    python = folder / "bin" / "python"
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    install = [str(python), "-m", "pip", "install", "-qq", *REQUIREMENTS[peer]]
    subprocess.run(install, check=True, stdout=sys.stderr)
    return python


def ask(peer: str, **job: object) -> Any:
    done = subprocess.run(
        [python_of(peer), "-I", Path(__file__).with_name("peer_driver.py")],
        input=json.dumps({"peer": peer, **job}),
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    )
    return json.loads(done.stdout.splitlines()[-1])
