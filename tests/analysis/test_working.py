import json
import math
import re
import shutil
import subprocess
from html.parser import HTMLParser

import numpy as np
import pytest
from command_line import run
from hypothesis import given, settings
from hypothesis import strategies as st
from oracle import random_evidence, random_formula, random_model, random_network
from pytest import approx  # noqa: PT013
from small_networks import chain, diamond, star, star_evidence, with_zero, yes_no

import likely as lk
from likely.views.documents import Equation, Grid, Ratio

rngs = st.integers(0, 2**32).map(np.random.default_rng)


def value(side):
    """What a reader gets from a side that is all numbers."""
    if isinstance(side, Ratio):
        top, bottom = value(side.top), value(side.bottom)
        return None if top is None else top / bottom
    if not re.fullmatch(r"[-+−×\d.,e ]+", side):
        return None
    terms = side.replace(",", "").replace("− ", "+ -").split(" + ")
    return math.fsum(math.prod(map(float, term.split(" × "))) for term in terms)


def blocks(working, title, kind):
    steps = [step for step in working.steps if title in step.title]
    return [block for step in steps for block in step.blocks if isinstance(block, kind)]


def check_arithmetic(working, answer):
    for equation in blocks(working, "", Equation):
        numbers = [each for each in map(value, equation.sides) if each is not None]
        assert numbers == approx(numbers[-1:] * len(numbers), rel=1e-4, abs=2e-5)
    for title in ("Normalise", "Bayes", "chain rule", "Inclusion", "frequencies"):
        for equation in blocks(working, title, Equation)[-1:]:
            tolerance = 1e-5 if equation.relation == "=" else 0.03
            assert value(equation.sides[-1]) == approx(answer, rel=tolerance)
    for grid in blocks(working, "Select", Grid):
        weights = [float(row[-1]) for row in grid.rows]
        assert sum(weights[at] for at in grid.marked) / sum(weights) == approx(answer, rel=1e-4)
        if "product" in grid.header:
            assert [value(row[-2]) for row in grid.rows] == approx(weights, rel=1e-4)
    for grid in blocks(working, "weight of each", Grid):
        changes = [float(row[2]) for row in grid.rows[1:]]
        assert float(grid.rows[0][-1]) + sum(changes) == approx(answer, abs=1e-5)
        assert float(grid.rows[-1][-1]) == approx(answer, rel=1e-5)


@settings(max_examples=150)
@given(rngs)
def test_the_numbers_add_up(rng):
    model, worlds = (
        random_model(rng) if rng.random() < 0.6 else random_network(rng, 7, most_parents=2)
    )
    text, holds = random_formula(rng, worlds.states, rng.integers(2))
    (first, f), (second, g) = (random_evidence(rng, worlds.states) for _ in range(2))
    if not worlds.total(lambda w: f(w) * g(w)):
        with pytest.raises(lk.ImpossibleEvidence):
            model.explain(text, [first, second])
        return
    working = model.explain(text, [first, second])
    assert working.answer == approx(model.p(text, [first, second]), rel=1e-12)
    check_arithmetic(working, worlds.p(holds, lambda w: f(w) * g(w)))
    table = model.explain("v0 + 0, v1", [first, second])
    expected = [p for p in table.answer.values() if p]
    if shown := blocks(table, "Normalise", Equation)[1:]:
        assert [value(each.sides[-1]) for each in shown] == approx(expected, rel=1e-5)


def test_the_librarian():
    text = str(lk.example("librarian").explain("Librarian | Fits"))
    assert "Of 210 cases, 24 fit the evidence, and in 4 of those Librarian holds." in text
    assert re.search(r"likelihood +P\(Fits \| Librarian\) +0.4\n", text)


def test_rules_appear_where_they_apply():
    flu = lk.example("flu")
    assert "0.2 × 0.8 = 0.16" in str(flu.explain("flu and sneeze"))
    assert "0.2 + 0.4 − 0.16 = 0.44" in " ".join(str(flu.explain("flu or sneeze")).split())
    assert [step.title for step in flu.explain("flu").steps] == [
        "The question",
        "Select the worlds",
        "Sum out",
    ]
    check_arithmetic(with_zero().explain("not r, s, t"), 0)


def test_a_large_network_says_what_is_irrelevant_and_why():
    working = chain(60).explain("x30 | x5, x20, not x45")
    barren, cut_off, idle = blocks(working, "does not matter", str)
    assert re.search("sum to 1: x46, .* x59", barren)
    assert re.search("cancel in normalising: x0, .*x4, x6, .* x19", cut_off)
    assert idle.endswith("change nothing: x5.")
    assert blocks(working, "Factorise", Equation)[0].sides[1].startswith("Σ P(x21 | x20) P(x22 |")
    assert [row[0] for row in blocks(working, "weight", Grid)[0].rows] == [
        "before any",
        "x20",
        "not x45",
    ]
    check_arithmetic(working, working.answer)


def test_many_findings_stay_short():
    working = star(1200).explain("h", star_evidence(1200))
    assert len(str(working)) < 4000
    assert "the other 1,186 findings" in str(working)
    assert float(blocks(working, "weight", Grid)[0].rows[-1][-1]) == approx(27 / 55)
    assert re.search(r"P\(evidence\) = .*e-372", str(working))


def test_a_table_on_a_large_network():
    working = star(30).explain("h + o0", {f"o{i}": "y" for i in range(1, 30)})
    last = blocks(working, "weight", Grid)[0].rows[-1]
    assert [float(cell) for cell in last[1:]] == approx(working.answer.to_numpy(), rel=1e-5)
    with pytest.raises(lk.TooLarge, match="216 rows"):
        lk.dice(3).explain("Die1, Die2, Die3")


def test_an_option_that_was_taken_counts_as_set():
    net = lk.Network(
        {
            "ill": 0.2,
            "treat": lk.decision(["yes", "no"]),
            "well": lk.cpt(["ill", "treat"], [[[0.8, 0.2], [0.1, 0.9]], [[1, 0], [1, 0]]], "yn"),
        }
    )
    working = net.explain("ill | treat, well")
    assert working.heading == "P(ill | do(treat = yes), well) = 0.166667"
    check_arithmetic(working, 1 / 6)
    assert net.impacts("ill | treat, well")["without"].to_list() == approx([0.2])
    assert net.p("ill | do(treat), well") == approx(1 / 6)
    for ask in (net.explain, net.sensitivity, net.impacts, net.next_observations, net.entropy):
        with pytest.raises(lk.QueryError, match="has not been made"):
            ask("ill | well")


ODD = ["<script>alert('x')</script>", r"\input{a}$^_%&#~ [é] --", '*"<b>\x1b[0m']


def odd_working():
    rows = {ODD[2]: 0.9, "[a]": 0.2}
    net = lk.Network({ODD[0]: {ODD[2]: 0.3, "[a]": 0.7}, ODD[1]: lk.cpt([ODD[0]], rows)})
    return net.explain({ODD[0]: ODD[2]}, {ODD[1]: True})


def test_names_stay_text_in_html():
    tags, texts, parser = set(), [], HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda tag, _: tags.add(tag), texts.append
    parser.feed(odd_working().to_html(whole=True))
    assert not tags & {"script", "b"}
    assert ODD[0] in "".join(texts)
    assert ODD[1] in "".join(texts)
    assert "\x1b" not in str(odd_working())


def test_names_stay_text_in_latex():
    assert r"$\backslash$input\{a\}\$\textasciicircum{}\_\%\&\#" in odd_working().to_latex()


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_compiles(tmp_path):
    odd_working().save(tmp_path / "odd.tex")
    command = ["pdflatex", "-halt-on-error", "-interaction=batchmode", "odd.tex"]
    assert subprocess.run(command, cwd=tmp_path, capture_output=True).returncode == 0


def test_commands(tmp_path):
    diamond().save(model := tmp_path / "diamond.bif")

    def printed(command, *arguments):
        return json.loads(run(command, model, *arguments, "--json").out)

    assert printed("query", "a = y | do(b), d")["probability"] == approx(0.216)
    assert printed("marginals", "do(b)", "-g", "d")["a"]["y"] == approx(0.216)
    assert printed("explain", "a | do(b)", "-g", "d")["answer"] == approx(0.216)
    assert printed("explain", "a + b")["answer"][0] == [0, approx(0.56)]
    assert printed("effect", "d", "--do", "b", "-g", "c")["effect"] == approx(0.4)
    assert printed("counterfactual", "d | c", "--do", "b")["probability"] == approx(0.9)
    assert printed("identify", "b", "d", "--hidden", "a")["back_door_sets"] == [["c"]]
    assert printed("sensitivity", "a", "--threshold", "0.5")[0]["crosses_at"] == approx(0.5)
    assert len(printed("sensitivity", "a", "--top", "0")) == 9
    assert printed("impacts", "a | a")[0]["bits"] == "inf"
    assert printed("next-observations", "a", "--among", "d")[0]["variable"] == "d"
    assert run("explain", model, "a", "--format", "latex").out.startswith("\\documentclass")
    assert run("explain", model, "a", "-o", tmp_path / "a.html").status == 0
    assert (tmp_path / "a.html").read_text("utf-8").startswith("<!DOCTYPE html>")
    assert run("explain", model, "a", "-o", tmp_path / "a.pdf").status == 1
    assert "do not fix" in run("counterfactual", model, "d | b, d", "--do", "not b").err


def test_a_set_variable_that_is_asked_about():
    check_arithmetic(yes_no(a=0.3, b=("a", [0.2, 0.7])).explain("a or b | do(not a)"), 0.2)


def test_an_event_that_asks_nothing():
    check_arithmetic(diamond().explain({}, "d"), 1)
