import json
import pickle
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from scipy import stats

import likely as lk

approx = pytest.approx
SAMPLE = Path(__file__).parents[1] / "formats" / "samples" / "version-1-continuous.json"
NET = """net {} node A { states = ("a" "b"); } continuous node X {} continuous node Y {}
potential (A) { data = (0.25 0.75); } potential (X) { data = normal ( -1, 4 ); }
potential (Y | X A) { data = ( normal ( 2 - X, 1 ) % A=a
  normal ( 0.5 + 3 * X, 9 ) ); }"""
XDSL = """<smile version="1.0"><nodes>
<equation id="X"><definition>X=Normal(-1,2)</definition></equation>
<equation id="Y"><parents>X</parents><definition>Y=X*2+Normal(0.5,3)+X</definition></equation>
</nodes></smile>"""
CPDS = {
    "X": {"coefficients": {"(Intercept)": [-1]}, "variance": [4], "parents": []},
    "Y": {"coefficients": {"(Intercept)": [0.5], "X": [3]}, "variance": [9], "parents": ["X"]},
}
GAUSSIAN = json.dumps({"nodes": ["X", "Y"], "arcs": [["X", "Y"]], "cpds": CPDS})
MIXED = lk.Network(
    {
        "Kind": {"a": 0.4, "b": 0.6},
        "X": lk.Normal(100, 10),
        "Y": lk.cpt("Kind", {"a": lk.Normal("1 + 2*X", 3), "b": lk.Normal("250 - 0.5*X", 1)}),
        "Z": lk.Normal("0.1*Y", 1),
    }
)


@pytest.mark.parametrize(("name", "text"), [("m.net", NET), ("m.xdsl", XDSL), ("m.json", GAUSSIAN)])
def test_each_format_has_its_own_measure_of_spread(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    found = lk.load(tmp_path / name).dist("Y", given="A = b" if text is NET else None)
    assert (found.mean, found.variance) == approx((-2.5, 45))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (NET.replace("-1, 4", "-1, -4"), "line 2: X has the variance -4"),
        (NET.replace("3 * X", "X * X"), "no linear mean"),
        (NET.replace("3 * X", "3 * W"), "'W', which is not one of its continuous parents"),
        (NET.replace("normal ( 2 - X, 1 )", ""), "1 distributions, but"),
        (XDSL.replace("X*2", "Sqrt(X)"), "line 3: Y is .* not linear"),
        (GAUSSIAN.replace('"X": [3]', '"W": [3]'), "each parent"),
        (SAMPLE.read_text().replace('"gamma"', '"__builtins__"'), "no continuous distribution"),
    ],
)
def test_bad_files(tmp_path, text, message):
    (tmp_path / "model").write_text(text)
    with pytest.raises(lk.FileFormatError, match=message):
        lk.load(tmp_path / "model")


def test_our_json_holds_every_density(tmp_path):
    import jsonschema

    schema = Path(lk.__file__).parent / "formats" / "model.schema.json"
    jsonschema.validate(json.loads(SAMPLE.read_text()), json.loads(schema.read_text()))
    net = lk.load(SAMPLE)
    assert net.p("Wait > 3") == approx(stats.gamma(2, scale=1.5).sf(3))
    assert net.expect("Cost | Wait = 2, Temp = 10") == approx(20)
    net.save(tmp_path / "again.json")
    assert (tmp_path / "again.json").read_text() == SAMPLE.read_text()
    with pytest.raises(lk.FileFormatError, match=r"continuous node Temp\. Save as \.json\."):
        net.save(tmp_path / "net.bif", expand=True)


@pytest.mark.parametrize("name", ["ecoli70", "arth150", "magic-niab"])
def test_published_networks_match_their_dense_covariance(corpus, name):
    path = corpus / "models" / "gaussian" / f"{name}.json"
    net, cpds = lk.load(path), json.loads(path.read_text())["cpds"]
    names = [*net.variables, "(Intercept)"]
    rows = np.array(
        [[cpds[v]["coefficients"].get(p, [0])[0] for p in names] for v in net.variables]
    )
    spread = np.linalg.inv(np.eye(len(rows)) - rows[:, :-1])
    variances = spread**2 @ [cpds[v]["variance"][0] for v in net.variables]
    assert net.marginals().to_numpy() == approx(
        np.ravel([spread @ rows[:, -1], variances**0.5], "F")
    )


def test_fit_is_least_squares_in_each_setting():
    data = MIXED.sample(500, seed=1)
    net = lk.fit({"Y": ["X", "Kind"], "X": [], "Kind": []}, data, continuous=True, prior=0)
    rows = data.filter(pl.col("Kind") == "a")
    line, found = stats.linregress(rows["X"], rows["Y"]), net.dist("Y | Kind = a, X = 90")
    residuals = (rows["Y"] - line.intercept - line.slope * rows["X"]).to_numpy()
    assert (found.mean, found.sd) == approx(
        (line.intercept + 90 * line.slope, residuals.std(ddof=2))
    )
    logs = net.predict(data.drop("Z"), log_probability=True)["log_probability"]
    assert net.report.log_likelihood == approx(logs.sum())
    twice = lk.fit(MIXED, pl.concat([data, data])).marginals().to_numpy()
    assert lk.fit(MIXED, data, weights=[2] * 500).marginals().to_numpy() == approx(twice)


def test_fit_keeps_each_family_and_threshold():
    weather = lk.example("temperature")
    net = lk.fit(weather, weather.sample(5_000, seed=0).drop("Warm"))
    assert net.density("Temp")[True].low == approx(5, abs=0.05)
    assert net.p("Warm") == approx(weather.p("Warm"), abs=0.02)
    waits = lk.Network({"Wait": stats.gamma(3, scale=2)}).sample(2_000, seed=0)
    found = lk.fit(lk.Network({"Wait": stats.gamma(1)}), waits).density("Wait")
    assert found.args[0] == approx(3, rel=0.1)


@pytest.mark.parametrize("method", ["orders", "hill-climbing", "tabu"])
def test_learn_finds_a_mixed_graph(tmp_path, method):
    MIXED.sample(3_000, seed=2).write_csv(tmp_path / "rows.csv")
    net = lk.learn(tmp_path / "rows.csv", continuous=True, method=method)
    assert net.continuous == ("X", "Y", "Z")
    assert method != "orders" or set(net.arcs) == set(MIXED.arcs)
    penalty = net.free_parameters * np.log(3_000) / 2
    assert net.report.search.score == approx(net.report.log_likelihood - penalty, abs=0.1)
    assert pickle.loads(pickle.dumps(net)).report.rows == 3_000


def test_learning_refuses_what_it_cannot_use():
    data = MIXED.sample(50, seed=0)
    for rows, options, message in [
        (data.with_columns(data["X"].clone().scatter(3, None)), {}, "column X: The cell is blank"),
        (data.with_columns(X=1.5), {}, "X never varies"),
        (data, {"method": "pc"}, "need discrete"),
        (data, {"required": [("X", "Kind")]}, "cannot depend directly on X"),
    ]:
        with pytest.raises(lk.LikelyError, match=message):
            lk.learn(rows, continuous=["X", "Y", "Z"], **options)
