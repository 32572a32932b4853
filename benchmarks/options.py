"""What the command line chose, and the input files of a run."""

import gzip
import os
from dataclasses import dataclass
from pathlib import Path

from benchmarks.networks import Network, read_bif


@dataclass(frozen=True)
class Options:
    scratch: Path
    only: list[str] | None
    peers: list[str] | None
    seed: int
    race: bool

    def chosen(self, names):
        """Those of the rows `names` that the user wants."""
        return [name for name in names if self.only is None or name in self.only]

    def chosen_peers(self, *usual: str, also: tuple[str, ...] = ()) -> list[str]:
        """A suite's `usual` peers or, if the user named some, those of them that it can run."""
        if self.peers is None:
            return list(usual)
        return [peer for peer in self.peers if peer in (*usual, *also)]

    @property
    def data(self) -> Path:
        folder = os.environ.get("LIKELY_DATA")
        if not folder or not Path(folder).is_dir():
            raise SystemExit("This suite needs LIKELY_DATA: see benchmarks/README.md.")
        return Path(folder)

    def repository(self, names=None):
        """The name, plain BIF file and network of each chosen bnlearn network, smallest first."""
        files = sorted((self.data / "networks").glob("*.bif.gz"), key=lambda f: f.stat().st_size)
        for name in self.chosen(names or [file.name.removesuffix(".bif.gz") for file in files]):
            yield name, *self.network(name)

    def network(self, name: str) -> tuple[Path, Network]:
        path = self.scratch / f"{name}.bif"
        path.write_bytes(gzip.decompress((self.data / "networks" / f"{name}.bif.gz").read_bytes()))
        return path, read_bif(path)
