from base64 import b64decode

import pytest
from bs4 import BeautifulSoup

import likely as lk

ODD = "<script>$x$ \\(</script>"


def page(result):
    return BeautifulSoup(result._repr_html_(), "html.parser")


def cells(result):
    return [[cell.text for cell in row.find_all(["th", "td"])] for row in page(result)("tr")]


def chain(length):
    links = {f"v{at}": lk.cpt([f"v{at - 1}"], {True: 0.9, False: 0.2}) for at in range(1, length)}
    return lk.Network({"v0": 0.5, **links})


def test_a_table():
    assert cells(lk.example("asia").dist("lung")) == [
        ["lung", "probability", ""],
        ["True", "0.055", ""],
        ["False", "0.945", ""],
    ]


def test_a_policy_stresses_its_choice():
    solution = lk.example("umbrella").solve()
    policy = solution.policies["Umbrella"]
    assert [row[1] for row in cells(policy)[1:]] == list(policy.values())
    best = [max(policy.utilities(situation).values()) for situation in policy]
    assert [float(each.text) for each in page(policy)("b")] == pytest.approx(best)
    assert "Expected utility: 77" in page(solution).text


def test_a_small_network_is_a_picture_with_its_beliefs():
    picture = b64decode(page(lk.example("asia").given("smoke")).img["src"].partition(",")[2])
    assert b">10.0%<" in picture
    assert b">Given smoke<" in picture


@pytest.mark.parametrize("name", list(lk.examples()))
def test_every_example_shows_itself(name):
    assert page(lk.example(name)).find(["table", "img"])


def test_a_model_with_ranges_shows_itself():
    assert page(lk.Network({"a": lk.between(0.1, 0.2)})).img


def test_large_results_stay_short():
    long, states = chain(2000), dict.fromkeys(range(500), 1 / 500)
    wide = lk.Network({"a": states}).table("a")
    rests = {"1,990 more rows": long, "3,970 more rows": long.marginals()}
    for rest, result in {**rests, "7,746 more rows": lk.dice(5), "489 more columns": wide}.items():
        assert len(result._repr_html_()) < 10_000
        assert rest in page(result).text


def test_names_stay_text():
    net = lk.Network(
        {
            ODD: {ODD: 0.5, "b": 0.5},
            "act" + ODD: lk.decision([ODD, "b"], knows=[ODD]),
            "u": lk.utility(["act" + ODD], {ODD: 1, "b": 0}),
        }
    )
    plain = lk.Network({ODD: {ODD: 0.5, "b": 0.5}})
    terms = lk.fuzzy.Variable(0, 1, [ODD, "b"])
    fuzzy = lk.fuzzy.Controller({"x": terms}, {"y": terms}, "if x is b then y is b", title=ODD)
    for result in (plain.joint(), plain.marginals(), plain.table(ODD), net.solve(), fuzzy):
        assert ODD in page(result).text
        assert not page(result).script
        assert "$x$" not in result._repr_html_()
    assert not page(net).script


def test_continuous_variables():
    net = lk.Network({"a": 0.25, "x": lk.Normal(3, 2)})
    assert cells(net.marginals())[3:] == [["x", "mean", "3", ""], ["", "sd", "2", ""]]
    assert ["median", "3", ""] in cells(net.dist("x"))
    assert page(net).img


def test_a_most_likely_setting_stays_short():
    best = chain(100).most_likely()
    assert cells(best)[1] == ["v0", str(best.assignment["v0"])]
    assert "70 more rows" in page(best).text


def test_a_script_that_the_font_lacks_is_left_to_the_browser():
    source = page(lk.Network({"天気": {"晴れ": 0.7, "雨": 0.3}})).img["src"]
    assert ">晴れ<" in b64decode(source.partition(",")[2]).decode()
