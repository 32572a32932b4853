"""The peers' own environments, which are made under `.peers/` on first use."""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

HOME = Path(__file__).parent / ".peers"


class Unavailable(Exception):
    """A peer cannot be installed here. The tables show that in its place."""


@dataclass(frozen=True)
class Environment:
    """Packages from PyPI in a virtual environment or, with `conda`, from conda-forge."""

    packages: tuple[str, ...]
    python: str | None = None
    conda: bool = False


ENVIRONMENTS = {
    "pyagrum": Environment(("pyagrum==3.3.1", "pandas")),
    "pgmpy": Environment(("pgmpy==1.1.2",)),
    "compiled-knowledge": Environment(("compiled-knowledge==4.2.7",), python="3.12"),
    "ferrifuzz": Environment(("ferrifuzz==0.2.1", "numpy")),
    "pyfuzzylite": Environment(("pyfuzzylite==8.0.6",)),
    "scikit-fuzzy": Environment(("scikit-fuzzy==0.5.0", "scipy", "networkx", "packaging")),
    "bnlearn": Environment(("r-bnlearn=5.1", "r-jsonlite"), conda=True),
}


def interpreter(side: str) -> Path:
    """The program that runs a side's code: this Python for likely, or else the peer's own."""
    if side not in ENVIRONMENTS:
        return Path(sys.executable)
    environment, folder = ENVIRONMENTS[side], HOME / side
    stamp = folder / "installed.txt"
    if not stamp.exists() or stamp.read_text() != repr(environment):
        print(f"Installing {', '.join(environment.packages)}", file=sys.stderr)
        shutil.rmtree(folder, ignore_errors=True)
        _install(environment, folder)
        stamp.write_text(repr(environment))
    return folder / "bin" / ("Rscript" if environment.conda else "python")


def _install(environment: Environment, folder: Path) -> None:
    if environment.conda:
        _conda_create(folder, *environment.packages)
        return
    python = _find_python(environment.python) if environment.python else sys.executable
    _run(python, "-m", "venv", folder)
    _run(folder / "bin" / "python", "-m", "pip", "install", "--quiet", *environment.packages)


def _find_python(version: str) -> str | Path:
    """That version of Python from the PATH, from pyenv, or else from conda-forge."""
    for setting in ({}, {"PYENV_VERSION": version}):
        if program := shutil.which(f"python{version}"):
            command = [program, "-c", "import sys; print(sys.executable)"]
            asked = subprocess.run(
                command, env=os.environ | setting, capture_output=True, text=True
            )
            if asked.returncode == 0:
                return asked.stdout.strip()
    folder = HOME / f"python{version}"
    if not folder.exists():
        _conda_create(folder, f"python={version}")
    return folder / "bin" / "python"


def _conda_create(folder: Path, *packages: str) -> None:
    program = shutil.which("micromamba") or shutil.which("mamba") or shutil.which("conda")
    if program is None:
        raise Unavailable(f"{packages[0]} needs micromamba, mamba or conda on the PATH")
    _run(program, "create", "-y", "-q", "-p", folder, "-c", "conda-forge", *packages)


def _run(*command: str | Path) -> None:
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise Unavailable(f"installation failed: {done.stderr.strip()[-300:]}")
