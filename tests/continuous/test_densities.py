import math
import pickle
from itertools import product

import numpy as np
import polars as pl
import pytest
from scipy import integrate, stats

import likely as lk

approx = pytest.approx
PAIR = lk.Network({"X": lk.Normal(0, 1), "Y": lk.Normal("1 + 2*X", 1)})
WEATHER = lk.example("temperature")


def test_the_textbook_cases():
    found = PAIR.dist("X | Y = 3")
    assert (found.mean, found.variance) == approx((0.8, 0.2))
    answers = {"Temp > 10": 0.834075, "rain | Temp > 10": 0.179840, "rain | Temp = 12": 0.658922}
    for question, answer in answers.items():
        assert WEATHER.p(question) == approx(answer, abs=5e-7)
    assert WEATHER.p("rain | Temp = 16") == WEATHER.p("Temp = 12") == 0


def test_tails_and_sharp_measurements_keep_their_digits():
    assert WEATHER.log_p("Temp > 1000") == approx(math.log(0.7) + stats.norm.logsf(196), rel=1e-13)
    assert WEATHER.p("Temp > 100") == approx(0.7 * stats.norm.sf(16), rel=1e-11, abs=0)
    assert PAIR.p("0 < X < 1e-12") == approx(1e-12 * stats.norm.pdf(0), rel=1e-11, abs=0)
    assert PAIR.dist("X | X > 100").mean == approx(100 + 1 / 100 - 2 / 100**3, rel=1e-10)
    rows = {True: lk.Normal(0, 1e-4), False: lk.Normal(10, 1e-4)}
    sharp = lk.Network({"On": 0.5, "V": lk.cpt("On", rows)})
    assert sharp.log_p("On | V = 10") == approx(-5e9, rel=1e-12)
    assert sharp.p("On | V = 10, On") == 1


def random_mixture(seed, count=5):
    """A network, and for each setting of its two switches a weight, a mean and a covariance."""
    random = np.random.default_rng(seed)
    slopes = np.tril(
        random.normal(size=(2, count, count)) * (random.random((count, count)) < 0.6), -1
    )
    centres, sds = random.normal(size=(2, count)), random.uniform(0.3, 2, (2, count))
    nodes = {"A": 0.3, "B": lk.cpt("A", {True: 0.8, False: 0.4})}
    for i in range(count):
        means = [
            " + ".join(
                [
                    str(centres[s, i]),
                    *(f"{slopes[s, i, j]}*x{j}" for j in range(i) if slopes[s, i, j]),
                ]
            )
            for s in (0, 1)
        ]
        nodes[f"x{i}"] = lk.cpt(
            "AB"[i % 2], {bool(s): lk.Normal(means[s], sds[s, i]) for s in (0, 1)}
        )
    parts, each = [], np.arange(count)
    for a, b in product((0, 1), repeat=2):
        s, chance = np.where(each % 2, b, a), [0.4, 0.8][a]
        spread = np.linalg.inv(np.eye(count) - slopes[s, each])
        weight = [0.7, 0.3][a] * (chance if b else 1 - chance)
        parts.append((a, weight, spread @ centres[s, each], spread * sds[s, each] ** 2 @ spread.T))
    return lk.Network(nodes), parts


def conditioned(mean, covariance, seen, values):
    among = covariance[np.ix_(seen, seen)]
    gain = covariance[:, seen] @ np.linalg.inv(among)
    density = stats.multivariate_normal(mean[seen], among).pdf(values)
    return density, mean + gain @ (values - mean[seen]), covariance - gain @ covariance[seen]


@pytest.mark.parametrize("seed", range(6))
def test_random_mixtures_match_dense_algebra_and_quadrature(seed):
    net, priors = random_mixture(seed)
    given = {"x1": 0.4, "x4": -1.0}
    parts = [(a, w, *conditioned(m, c, [1, 4], np.array([0.4, -1]))) for a, w, m, c in priors]
    total = sum(w * d for _, w, d, _, _ in parts)

    def average(of):
        return sum(w * d * of(a, m, c) for a, w, d, m, c in parts) / total

    def both(_, m, c):
        slope, first = c[0, 3] / c[0, 0], stats.norm(m[0], c[0, 0] ** 0.5)
        rest = stats.norm(0, (c[3, 3] - slope * c[0, 3]) ** 0.5)
        return integrate.quad(
            lambda x: first.pdf(x) * rest.cdf(1 - m[3] - slope * (x - m[0])), 0, 30
        )[0]

    assert net.log_partition(given) == approx(math.log(total))
    assert net.p("A", given) == approx(average(lambda a, m, c: a))
    found, mean = net.marginals(given)["x2"], average(lambda a, m, c: m[2])
    assert found.mean == approx(mean)
    assert found.variance == approx(average(lambda a, m, c: c[2, 2] + (m[2] - mean) ** 2))
    assert found.pdf(0.3) == approx(
        average(lambda a, m, c: stats.norm.pdf(0.3, m[2], c[2, 2] ** 0.5))
    )
    assert found.cdf(found.quantile([0.01, 0.7])) == approx([0.01, 0.7])
    assert net.expect("2*x2 - x0 + A", given) == approx(
        average(lambda a, m, c: 2 * m[2] - m[0] + a)
    )
    assert net.p("x0 > 0 and x3 < 1", given) == approx(joint := average(both), rel=1e-7)
    assert net.dist("x3 | x0 > 0", given=given).cdf(1) * net.p("x0 > 0", given) == approx(joint)
    row = net.predict(pl.DataFrame([given]), "A", "x2", log_probability=True).row(0)
    assert row == approx(
        (net.p("A", given), net.p("not A", given), mean, found.sd, math.log(total))
    )
    drawn, cut = net.sample(20_000, [given, "x0 > 0"], seed=1), net.dist("x3 | x0 > 0", given=given)
    assert drawn["x0"].min() > 0
    assert (drawn["x3"].mean(), drawn["x3"].std()) == approx((cut.mean, cut.sd), abs=cut.sd / 25)


@pytest.mark.parametrize("prior", [stats.gamma(2.5, scale=2), stats.uniform(1, 4), stats.t(3)])
def test_any_density_can_have_a_normal_child(prior):
    net = lk.Network({"X": prior, "Y": lk.Normal("2*X", 1.5)})

    def integral(f, low=-20):
        weighed = lambda x: f(x) * prior.pdf(x) * stats.norm.pdf(5, 2 * x, 1.5)  # noqa: E731
        return integrate.quad(weighed, low, 20, points=[p for p in (0, 1, 5) if p > low])[0]

    total = integral(lambda x: 1)
    assert net.p("X > 3") == approx(prior.sf(3))
    assert net.p("X > 3 | Y = 5") == approx(integral(lambda x: 1, 3) / total)
    assert net.expect("X | Y = 5") == approx(integral(lambda x: x) / total)
    assert net.dist("Y").pdf(5) == approx(total) == math.exp(net.log_partition("Y = 5"))


def test_a_threshold_feeds_other_nodes_exactly():
    rows = {True: lk.Normal("T", 1), False: lk.Normal(0, 1)}
    net = lk.Network(
        {
            "T": lk.Normal(0, 1),
            "Hot": lk.formula("T > 1"),
            "Fan": lk.cpt("Hot", {True: 0.9, False: 0.2}),
            "Y": lk.cpt("Hot", rows),
        }
    )
    hot = stats.norm.sf(1)
    assert net.p("T > 2 | Fan") == approx(0.9 * stats.norm.sf(2) / (0.9 * hot + 0.2 * (1 - hot)))
    assert net.marginals()["Y"].mean == approx(stats.norm.pdf(1))
    assert net.p("Fan | T = 1") == net.p("Fan | do(T = -3)") == approx(0.2)
    assert net.sample(20_000, "Fan", seed=0)["Hot"].mean() == approx(net.p("Hot | Fan"), abs=0.02)
    assert net.dist("Fan", "T > 1")[True, True] == approx(0.9 * hot)
    assert net.p("count(T > 1, Fan) >= 2") == approx(0.9 * hot)
    assert net.most_likely("Hot", given="Y = 4").assignment == {"Hot": True}
    assert net.predict(pl.DataFrame({"T": [2.0, None]}), "Fan")[:, 0].to_list() == approx(
        [0.9, net.p("Fan")]
    )


def test_sums_without_noise_and_interventions():
    net = lk.Network({"X": lk.Normal(0, 1), "Y": lk.Normal(0, 2), "S": lk.formula("X + Y")})
    assert (net.dist("X | S = 5").mean, net.dist("X | S = 5").variance) == approx((1, 0.8))
    assert net.dist("Y | S = 5, X = 1").to_dict()["median"] == approx(4)
    assert net.independent("X", "Y")
    assert not net.independent("X", "Y", "S")
    assert PAIR.expect("Y | do(X = 2)") == PAIR.do({"X": 2}).expect("Y") == 5
    assert PAIR.do({"X": lk.Uniform(0, 4)}).expect("Y") == approx(5)
    assert PAIR.expect("X | do(Y = 3)") == 0
    assert (PAIR.p("X >= 2 | do(X = 2)"), PAIR.p("X > 2 | do(X = 2)")) == (1, 0)
    assert PAIR.average_effect("Y", {"X": 1}, {"X": 0}) == approx(2)
    assert pickle.loads(pickle.dumps(PAIR.given("Y = 3"))).expect("X") == approx(0.8)
    assert WEATHER.p("Rain", ["Temp = 12", lk.jeffrey("Rain", {True: 0.1, False: 0.9})]) == approx(
        0.1
    )


def test_what_is_not_exact_is_refused_and_estimated():
    net = lk.Network({"X": lk.Normal(0, 1), "Y": lk.Normal("X*X", 1)})
    with pytest.raises(lk.QueryError, match=r"not linear.*estimate"):
        net.p("X > 1 | Y = 2")
    density = lambda x: stats.norm.pdf(x) * stats.norm.pdf(2 - x * x)  # noqa: E731
    exact = integrate.quad(density, 1, 9)[0] / integrate.quad(density, -9, 9)[0]
    found = net.estimate("X > 1 | Y = 2", seed=0)
    assert abs(found.value - exact) < 4 * found.stderr < 0.01
    assert net.p("Y > 4 | X = 2") == approx(0.5)
    assert net.sample(100, "Y > 3", seed=0)["Y"].min() > 3
    assert PAIR.estimate("X > 0").exact


@pytest.mark.parametrize("count", [40, 300])
def test_sparse_marginals_match_dense_algebra(count):
    random = np.random.default_rng(count)
    slopes, sds = np.zeros((count, count)), random.uniform(0.5, 2, count)
    for i in range(1, count):
        slopes[i, random.integers(i, size=2)] = random.normal(size=2) / 2
    means = [" + ".join(["1", *(f"{row[j]}*x{j}" for j in row.nonzero()[0])]) for row in slopes]
    net = lk.Network({f"x{i}": lk.Normal(means[i], sds[i]) for i in range(count)})
    spread, seen = np.linalg.inv(np.eye(count) - slopes), list(range(3, count, 7))
    values = random.normal(size=len(seen))
    _, mean, covariance = conditioned(spread.sum(axis=1), spread * sds**2 @ spread.T, seen, values)
    given = {f"x{i}": value for i, value in zip(seen, values, strict=True)}
    found = net.marginals(given).to_numpy().reshape(-1, 2)
    assert found[:, 0] == approx(mean, abs=1e-9)
    assert found[:, 1] ** 2 == approx(covariance.diagonal(), abs=1e-9)
    assert net.dist("x0 + x1", given=given).variance == approx(covariance[:2, :2].sum())


@pytest.mark.parametrize(
    ("nodes", "message"),
    [
        ({"X": lk.Normal(0, -1)}, "deviation -1; it cannot be negative"),
        ({"X": lk.Normal(math.nan, 1)}, "holds nan"),
        ({"X": lk.Uniform(3, 3)}, "empty range"),
        ({"X": stats.gamma(-1)}, "not valid"),
        ({"X": stats.poisson(3)}, "is discrete"),
        ({"X": lk.Normal("2*Z", 1)}, "no variable 'Z'"),
        ({"A": 0.5, "X": lk.Normal("2*A", 1)}, "A, which is discrete"),
        ({"X": lk.Normal(0, 1), "A": lk.cpt("X", {0: 0.5})}, "Cut it at a threshold"),
        ({"X": lk.Normal(0, 1), "A": lk.formula("X and X > 1")}, "not a proposition"),
        ({"A": 0.5, "X": lk.cpt("A", {True: lk.Normal(0, 1), False: 0.5})}, "all need one"),
        ({"A": 0.5, "X": lk.cpt("A", {True: lk.Normal(0, 1)})}, "lacks the row"),
        ({"X": lk.Normal(0, 1), "D": lk.decision(["a", "b"])}, "cannot have both"),
    ],
)
def test_bad_models(nodes, message):
    with pytest.raises(lk.ModelError, match=message):
        lk.Network(nodes)


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda m: m.p("Warm | Rain, Temp = 40"), "conflict"),
        (lambda m: m.p("Rain | Temp = 1, Temp = 2"), "conflict"),
        (lambda m: m.do("Rain").p("Warm | Temp = 40"), "outside the support"),
        (lambda m: m.p("Temp"), "not a proposition"),
        (lambda m: m.p("Rain | Temp + Reading = 3"), "probability 0"),
        (lambda m: m.p("Rain", {"Temp": "warm"}), "one finite number"),
        (lambda m: m.p("Rain", lk.likelihood("Temp", {1: 1})), "is continuous"),
        (lambda m: m.dist("Temp", "Rain"), "no place in a table"),
        (lambda m: m.most_likely(), "Temp is continuous"),
        (lambda m: m.given("Temp > 3").do("Rain"), "before an intervention"),
        (lambda m: m.table("Temp"), "has no table"),
        (lambda m: m.joint(), "ontinuous"),
        (lambda m: m.explain("Rain | Temp > 3"), "ontinuous"),
        (lambda m: m.sensitivity("Rain | Temp > 3"), "ontinuous"),
        (lambda m: m.impacts("Rain", "Temp = 3"), "ontinuous"),
        (lambda m: m.next_observations("Rain"), "ontinuous"),
        (lambda m: m.entropy(), "ontinuous"),
        (lambda m: m.mutual_information("Rain", "Temp"), "ontinuous"),
        (lambda m: m.kl_divergence(m), "ontinuous"),
        (lambda m: m.counterfactual("Warm", "Rain"), "ontinuous"),
        (lambda m: m.cost(), "ontinuous"),
        (lambda m: m.solve(), "ontinuous|decision|utilit"),
        (lambda m: m.value_of_information("Rain"), "ontinuous|decision|utilit"),
    ],
)
def test_refusals(ask, message):
    with pytest.raises(lk.LikelyError, match=message):
        ask(WEATHER)


def test_a_value_without_noise_has_a_probability_of_its_own():
    dose = lk.cpt("Given", {True: lk.Normal(0.7, 0), False: lk.Normal(0.1, 0.3)})
    net = lk.Network({"Given": 0.5, "Dose": dose, "Level": lk.Normal("37.3*Dose", 0.11)})
    assert net.p("Dose = 0.7 | Level = 26") == approx(net.p("Given | Level = 26"))
    assert net.dist("Dose").quantile(0.9) == 0.7


@pytest.mark.parametrize("prior", [stats.uniform(5, 10), stats.norm(9, 3)])
def test_each_side_of_two_thresholds(prior):
    net, given = lk.Network({"X": prior, "Y": lk.Normal("1 - X", 2)}), "X > 6, -13 < Y < -8"

    def integral(f):
        def weighed(y, x):
            return f(x, y) * math.exp(-((y - 1 + x) ** 2) / 8)

        def inner(x):
            return prior.pdf(x) * integrate.quad(weighed, -13, -8, (x,))[0]

        return integrate.quad(inner, 6, 40, points=[15])[0]

    found, total = net.marginals(given), integral(lambda x, y: 1)
    assert found["X"].mean == approx(integral(lambda x, y: x) / total)
    assert found["Y"].mean == approx(mean := integral(lambda x, y: y) / total)
    assert found["Y"].variance == approx(integral(lambda x, y: (y - mean) ** 2) / total)
    assert found["X"].cdf(10) == approx(net.p("X < 10", given))
    assert found["Y"].cdf(-9) == approx(net.p("Y < -9", given))
    assert WEATHER.marginals("Reading > 12")["Temp"].mean > 17
