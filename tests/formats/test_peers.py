"""Other libraries read what we write. Neither is sound for every format."""

import numpy as np
import pytest
from model_files import garden, peer

from likely.formats import read_model, write_model


@pytest.mark.parametrize("ending", [".bif", ".bifxml", ".net"])
def test_pyagrum_and_we_read_each_other(tmp_path, ending):
    gum = peer("pyagrum")
    write_model(garden(), tmp_path / f"ours{ending}")
    theirs = gum.loadBN(str(tmp_path / f"ours{ending}"))
    lawn = gum.getPosterior(theirs, target="Lawn", evs={"Hose": "off"})
    assert lawn[0] == pytest.approx((0.15 * 0.05 + 0.18 * 0.25 + 0.18 * 0.9) / 0.51, rel=1e-6)
    gum.saveBN(theirs, str(tmp_path / f"theirs{ending}"))
    node = read_model(tmp_path / f"theirs{ending}").nodes[2]
    table = node.table.transpose(node.parents.index("Season"), node.parents.index("Hose"), 2)
    assert np.allclose(table, garden().nodes[2].table)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("format", ["BIF", "XMLBIF", "NET", "XDSL"])
def test_pgmpy_reads_what_we_write(tmp_path, format):
    reader = getattr(peer("pgmpy.readwrite"), f"{format}Reader")
    write_model(garden(), tmp_path / f"ours.{format}")
    table = reader(str(tmp_path / f"ours.{format}")).get_model().get_cpds("Lawn")
    axes = [table.variables.index(name) for name in ("Season", "Hose", "Lawn")]
    assert np.array_equal(table.values.transpose(axes), garden().nodes[2].table)
