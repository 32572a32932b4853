import json
from importlib.resources import files

import jsonschema
import pytest
from model_files import SAMPLES, every_kind, load_edited

from likely.errors import FileFormatError
from likely.formats import read_model, write_model

SAVED = sorted(path.name for path in SAMPLES.glob("version-*.json"))
SCHEMA = json.loads((files("likely.formats") / "model.schema.json").read_text())


def test_version_1_keeps_its_meaning():
    network = read_model(SAMPLES / "version-1-network.json")
    assert repr(network.nodes) == repr(every_kind().nodes)
    assert repr(network.utilities) == repr(every_kind().utilities)
    assert network.notes == every_kind().notes
    joint = read_model(SAMPLES / "version-1-joint.json")
    assert joint.table.tolist() == [[0.1, 0.2, 0.05], [0.3, 0.15, 0.2]]
    (potential,) = read_model(SAMPLES / "version-1-markov.json").potentials
    assert (potential.scope, potential.table.tolist()) == (("b", "a"), [[1, 2], [3, 4], [5, 6e100]])


@pytest.mark.parametrize("name", SAVED)
def test_what_is_written_fits_the_schema(tmp_path, name):
    write_model(read_model(SAMPLES / name), tmp_path / name)
    document = json.loads((tmp_path / name).read_bytes())
    assert document == json.loads((SAMPLES / name).read_bytes())
    jsonschema.validate(document, SCHEMA)
    document["variables"][0]["colour"] = "red"
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(document, SCHEMA)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"version": 1', '"version": 2', "version 2 .* up to version 1. Upgrade"),
        ('"title": "Size"', '"titel": "Size"', "variable 'size'.*\"titel\" is unknown.*'title'"),
        ('"title": "Size"', '"title": "a", "title": "b"', "given twice"),
        ('"kind": "lookup"', '"kind": "fuzzy"', "variable 'size'.*kind 'fuzzy'"),
        ("[0.1, 0.2, 0.7]", "[0.3, 0.7]", "variable 'air temp'.*a row of 3 numbers"),
        ("[0.1, 0.2, 0.7]", '[0.1, 0.2, "0.7"]', "a row of 3 numbers"),
        ("[0.1, 0.2, 0.7]", "[0.1, 0.2, NaN]", "air temp holds nan"),
        ('"weight": 0.5', '"weight": "0.5"', "utility 'cost'.*a number as"),
        ('"weight": 0.5', '"wieght": 0.5', "utility 'cost'.*Did you mean 'weight'"),
        ('"name": "cost"', '"name": "act"', "'act' is defined more than once"),
        ("[-10.0, 0.0]", "[-Infinity, 0.0]", "cost for act = wait, bad = True is -inf"),
        ("[1, 1, 0]", "[1, 1, 2]", "size has no state 2"),
        ('["leak", "size"]', '["leek", "size"]', "Did you mean 'leak'"),
    ],
)
def test_bad_documents(tmp_path, old, new, cause):
    with pytest.raises(FileFormatError, match=cause):
        load_edited(tmp_path, "version-1-network.json", old, new)
