"""What a picture shows is what the model answers."""

import numpy as np
import pytest
from matplotlib.figure import Figure

import likely as lk
from likely.plots.cards import rows_of
from likely.plots.networks import graph_of
from likely.plots.style import percent

ASIA = lk.example("asia")
TIPPER = lk.example("tipper")
RANGED = lk.Network({"a": lk.between(0.1, 0.3), "b": lk.cpt(["a"], {True: 0.9, False: 0.2})})


def cards(model, given=None, around=()):
    return {card.name: card for card in graph_of(model, around, given, bars=True).cards}


def texts(ax):
    return [text.get_text() for text in ax.texts]


def rows(ax):
    return [label.get_text() for label in ax.get_yticklabels()]


@pytest.mark.parametrize(
    ("chance", "text"),
    [(0, "0%"), (1e-30, "<0.001%"), (0.00042, "0.042%"), (0.5, "50.0%"), (1 - 1e-9, ">99.9%"),
     (1, "100%")],
)  # fmt: skip
def test_rounding_never_makes_a_certainty(chance, text):
    assert percent(chance) == text


@pytest.mark.parametrize(
    ("model", "given"),
    [(ASIA, "xray, do(lung), dysp or tub"), (ASIA.given("xray"), ["do(lung)", "dysp or tub"])],
)
def test_a_network_has_its_posteriors_and_marks(model, given):
    given = given if model is ASIA else given[1:]
    shown, wanted = cards(model, given), model.marginals(given)
    for name, card in shown.items():
        assert [row.chance for row in card.rows] == pytest.approx(wanted[name].to_numpy())
    tags = {name: card.tag for name, card in shown.items() if card.tag}
    acted = {"lung": "do"} if model is ASIA else {}
    assert tags == dict.fromkeys(["xray", "dysp", "tub"], "given") | acted


def test_an_intervention_cuts_arcs_and_is_named():
    graph = graph_of(ASIA, given="do(lung)", bars=True)
    assert len(graph.arcs) == len(ASIA.arcs) - 1
    assert graph.notes == ["Given do(lung = True)"]
    assert "given do(lung = True)" in texts(ASIA.plot("dysp | do(lung)"))


@pytest.mark.parametrize("given", [None, "Test = no", "Test, Result = closed", "Oil = wet"])
def test_utilities_add_up_to_the_best_policies(given):
    model = lk.example("wildcatter")
    shown = cards(model, given)
    assert [shown[name].role for name in ("Oil", "Test", "Cost")] == [
        "chance",
        "decision",
        "utility",
    ]
    total = sum(float(shown[name].rows[0].text) for name in model.utilities)
    assert total == pytest.approx(model.solve(given).expected_utility, rel=1e-5)


def test_named_variables_bring_their_neighbours():
    assert set(cards(ASIA, around=["lung"])) == {"smoke", "lung", "either"}


def test_many_states_keep_the_likeliest_and_sum_the_rest():
    shown = rows_of(range(20), np.arange(20) / 190)
    assert [row.text for row in shown] == [*map(str, range(13, 20)), "(13 others)"]
    assert sum(row.chance for row in shown) == pytest.approx(1)


def test_bars_and_slices():
    table = lk.dice().dist("Die1 + Die2")
    ax = table.plot()
    assert [bar.get_width() for bar in ax.patches] == pytest.approx(table.to_numpy())
    assert rows(ax) == [str(total) for total in range(2, 13)]
    slices = [(w.theta2 - w.theta1) / 360 for w in ASIA.plot("lung", kind="pie").patches]
    assert slices == pytest.approx([0.055, 0.945])


def test_each_cell_of_a_heat_map_is_under_its_labels():
    table = ASIA.dist("smoke", "lung", "bronc")
    ax = table.plot()
    columns = [label.get_text().replace("\n", " ") for label in ax.get_xticklabels()]
    for (row, column), value in np.ndenumerate(ax.images[0].get_array()):
        assert value == table[(rows(ax)[row], *columns[column].split(", "))]


def test_an_undefined_row_is_no_row_of_zeros():
    joint = lk.Joint(["a", "b"], {(True, True): 0.25, (True, False): 0.75, (False, False): 0})
    shown = texts(joint.conditional("b", on="a").plot())
    assert shown == ["25.0%", "75.0%", "undefined", "undefined"]


@pytest.mark.parametrize("names", [["smoke"], ["smoke", "bronc"], ["smoke", "bronc", "dysp"]])
def test_each_number_of_a_venn_diagram_lies_in_its_region(names):
    ax = ASIA.plot(*names, kind="venn", given="xray")
    circles = [patch.center for patch in ax.patches[1:]]
    numbers = [text for text in ax.texts if text.get_text()[0].isdigit()]
    assert len(numbers) == 2 ** len(names)
    for text in numbers:
        within = [bool(np.hypot(*np.subtract(text.get_position(), c)) < 1) for c in circles]
        region = " and ".join(f"{n} = {w}" for n, w in zip(names, within, strict=True))
        assert text.get_text() == percent(ASIA.p(region, "xray"))


def test_an_event_is_shaded_by_logic_even_where_it_is_impossible():
    ax = ASIA.plot("lung implies either")
    (shade,) = ax.collections[0].get_paths()
    pieces = [type(shade)(polygon) for polygon in shade.to_polygons()]
    found = [sum(p.contains_point((x, 0)) for p in pieces) % 2 for x in (-1, 0, 1, 2)]
    assert found == [0, 1, 1, 1]
    assert ax.get_title() == "P(lung implies either) = 1"


def test_the_areas_of_bayes_rule():
    dark = ASIA.plot("lung | xray", given="smoke", kind="bayes").patches[1::2]
    areas = [patch.get_width() * patch.get_height() for patch in dark]
    assert dark[0].get_width() == pytest.approx(ASIA.p("lung | smoke"))
    assert areas[0] / sum(areas) == pytest.approx(ASIA.p("lung | xray, smoke"))


def test_the_tornado_spans_each_number_from_0_to_1():
    model = lk.Network({"a": 0.3, "b": lk.cpt(["a"], {True: 0.9, False: 0.2})})
    ax = model.plot("b", kind="tornado")
    ends = [bar.get_x() + bar.get_width() for bar in ax.patches]
    found = dict(zip(rows(ax), zip(ends[::2], ends[1::2], strict=True), strict=True))
    assert found["P(a = True) = 0.3"] == pytest.approx((0.2, 0.9))
    assert found["P(b = True | a = True) = 0.9"] == pytest.approx((0.14, 0.44))


def test_ranges():
    assert "27.0% to 41.0%" in texts(RANGED.plot("b"))
    assert texts(RANGED.bounds("b").plot()) == ["27.0% to 41.0%"]
    assert cards(RANGED)["b"].rows[0][1:] == pytest.approx((0.27, 0.41))


def test_hedged_curves():
    young = lk.fuzzy.z_curve(20, 40)
    very, plain = young.plot("very").lines[:2]
    assert very.get_ydata() == pytest.approx(young(very.get_xdata()) ** 2)
    assert min(plain.get_xdata()) < 22 < 38 < max(plain.get_xdata())


def test_the_rules_that_fire():
    inputs = {"service": 3, "food": 8}
    *_, rules, tip = TIPPER.plot(given=inputs).child_axes
    strengths = [rule.strength for rule in TIPPER.explain(inputs).fired]
    assert [bar.get_width() for bar in rules.patches[1::2]] == pytest.approx(strengths)
    assert tip.get_title("left") == f"tip = {TIPPER(inputs)['tip']:.4g}"


def test_a_surface_is_not_transposed():
    filled = TIPPER.plot(kind="surface").collections[0]
    spot = {"service": 1, "food": 9.5}
    band = np.searchsorted(filled.levels, TIPPER(spot)["tip"]) - 1
    assert filled.get_paths()[band].contains_point(list(spot.values()))
    (line,) = TIPPER.plot("service", kind="surface", given={"food": 8}).lines
    assert line.get_ydata()[0] == pytest.approx(TIPPER(service=0, food=8)["tip"])
    solid = Figure().add_subplot(projection="3d")
    assert TIPPER.plot(kind="surface", ax=solid).get_zlabel() == "tip"


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda: ASIA.plot(kind="ven"), "Did you mean 'venn'"),
        (lambda: ASIA.plot("smok"), "Did you mean 'smoke'"),
        (lambda: ASIA.plot("smok", kind="network"), "Did you mean 'smoke'"),
        (lambda: ASIA.plot(kind="tornado"), "give a question"),
        (lambda: ASIA.plot("lung", kind="bayes"), "needs a hypothesis and evidence"),
        (lambda: ASIA.plot("lung", kind="density"), "one continuous variable"),
        (lambda: ASIA.plot("lung, tub, smoke, xray", kind="venn"), "up to three"),
        (lambda: ASIA.plot(given="lung, not either"), "lung"),
        (lambda: ASIA.plot(ax="left"), "one Matplotlib Axes"),
        (lambda: ASIA.plot(ax=Figure().subplots(2)), "one Matplotlib Axes"),
        (lambda: lk.dice().plot(kind="network"), "has no graph"),
        (lambda: TIPPER.plot("tips"), "Did you mean 'tip'"),
        (lambda: TIPPER.plot(given={"service": 3}), "food"),
    ],
)
def test_mistakes_are_named(draw, message):
    with pytest.raises(lk.LikelyError, match=message):
        draw()


WEATHER = lk.Network(
    {"sun": 0.7, "Temp": lk.cpt(["sun"], {True: lk.Normal(20, 5), False: lk.Uniform(5, 15)})}
)


@pytest.mark.parametrize(
    "event", ["10 < Temp <= 20", "Temp < 8 or 2*Temp > 50", "Temp > 12 and sun"]
)
def test_the_shaded_area_is_the_probability(event):
    x, y = WEATHER.plot(event).collections[1].get_paths()[0].vertices.T
    assert abs(np.trapezoid(y, x)) == pytest.approx(WEATHER.p(event), abs=3e-3)


def test_a_density_and_its_card():
    density = WEATHER.dist("Temp | not sun")
    (curve,) = density.plot().lines
    assert curve.get_ydata() == pytest.approx(density.pdf(curve.get_xdata()))
    assert [row.text for row in cards(WEATHER, "sun")["Temp"].rows] == ["mean 20", "sd 5"]


@pytest.mark.parametrize(
    ("given", "tags"),
    [
        ("Temp = 12", ["", "given"]),
        ({"Temp": 12, "sun": True}, ["given", "given"]),
        ("do(sun), Temp > 12", ["do", "given"]),
        ("do(Temp = 3)", ["", "do"]),
    ],
)
def test_continuous_evidence_is_marked(given, tags):
    shown = cards(WEATHER, given)
    assert [card.tag for card in shown.values()] == tags
    assert shown["sun"].rows[0].chance == pytest.approx(WEATHER.p("sun", given))
