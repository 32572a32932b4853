import os

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pytest
from command_line import run
from data_sets import gap, parents_of, with_blanks
from distributed import Client, LocalCluster
from small_networks import diamond, integers

import likely as lk
from likely.formats.tables import partitions
from likely.learning import parts

NET = diamond()
DATA = NET.sample(3000, seed=1).cast(pl.String)
DATA = DATA.with_columns(size=np.random.default_rng(0).normal(DATA["a"] == "y"))
PATCHY = with_blanks(DATA, 0.1)


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    options["scheduler_kwargs"] = {"dashboard_address": "127.0.0.1:0", "dashboard": False}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        Client(cluster) as found,
    ):
        yield found


def spread(frame):
    return dd.from_pandas(frame.to_pandas(), npartitions=3)


@pytest.mark.parametrize("data", [DATA, PATCHY], ids=["whole", "blanks"])
def test_fit(client, data):
    structure = parents_of(NET) | {"size": ["a"]}
    assert gap(lk.fit(structure, spread(data)), lk.fit(structure, data)) < 1e-10


@pytest.mark.parametrize(
    ("data", "options"),
    [(DATA, {}), (DATA, {"method": "pc", "bootstrap": 1}), (PATCHY, {"method": "chow-liu"})],
)
def test_learn(client, data, options):
    remote, local = lk.learn(spread(data), **options), lk.learn(data, **options)
    assert remote.report.search == local.report.search
    assert gap(remote, local) < 1e-10


def test_predict(client):
    answers = NET.predict(spread(PATCHY), "a", likeliest=True, given="c or d", impossible="blank")
    wanted = NET.predict(
        PATCHY.to_pandas(), "a", likeliest=True, given="c or d", impossible="blank"
    )
    pd.testing.assert_frame_equal(answers.compute(), wanted)


def test_errors_name_the_partition(client):
    with pytest.raises(lk.QueryError, match=r"In partition 2: Row 0 .* g has no state 0"):
        lk.fit(integers(), spread(pl.DataFrame({"g": [1, 2, 0], "k": ["y"] * 3})))


def test_commands(client, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(partitions, "_PARQUET_ROWS", 1100)
    (tmp_path / "rows").mkdir()
    DATA.write_parquet("rows.parquet")
    for number, part in enumerate(DATA.iter_slices(1600)):
        part.write_csv(f"rows/{number}.csv", separator=";")
    remote = "--scheduler", client.scheduler.address
    for command, more in [
        (["learn"], ["--method", "hill-climbing", "-o", "net.json"]),
        (["fit", "net.json"], []),
        (["predict", "net.json"], ["a"]),
    ]:
        wanted = run(*command, "rows.parquet", *more)
        assert wanted.status == 0
        assert run(*command, "rows.parquet", *more, *remote) == wanted
        assert run(*command, "rows", *more, *remote) == wanted


def test_a_worker_lost_midway(client, monkeypatch):
    total, passes = parts.Remote.total, []

    def losing_a_worker(self, *arguments):
        passes.append(len(passes))
        if len(passes) == 6:
            held = client.has_what()
            victim = max(held, key=lambda worker: len(held[worker]))
            assert held[victim]
            with pytest.raises(OSError, match="Stream is closed"):
                client.run(os._exit, 1, workers=[victim])
        return total(self, *arguments)

    monkeypatch.setattr(parts.Remote, "total", losing_a_worker)
    fitted = lk.fit(NET, spread(PATCHY))
    assert len(passes) > 6
    assert gap(fitted, lk.fit(NET, PATCHY)) < 1e-10
