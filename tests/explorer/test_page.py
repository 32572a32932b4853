"""The page, in Chromium, shows the library's numbers."""

import json
import re
from itertools import combinations

from playwright.sync_api import expect
from pytest import approx  # noqa: PT013

import likely as lk

ASIA = lk.example("asia")
expect.set_options(timeout=30_000)
READ_BARS = """rows => rows.map(row => [
    row.parentElement.dataset.name, row.dataset.state, row.querySelector(".value").textContent,
    row.querySelector(".bar").getBoundingClientRect().width / row.getBoundingClientRect().width,
])"""


def card(page, name):
    return page.locator(f".card[data-name={json.dumps(name)}]")


def click(page, name, state):
    card(page, name).locator(f"[data-state={json.dumps(state)}]").click()
    settle(page)


def settle(page):
    page.wait_for_selector("body[aria-busy=false] #panel[aria-busy=false]")
    page.wait_for_selector(".card")


def write(page, text):
    """Playwright would type a tab as a character."""
    for letter in text:
        page.keyboard.press("Tab" if letter == "\t" else letter)


def ask(page, question):
    page.fill("#question", question)
    page.press("#question", "Enter")
    settle(page)


def shown(page, selector):
    return float(page.inner_text(selector).replace("−", "-"))


def check_bars(page, marginals, *, whole=True):
    settle(page)
    bars = page.eval_on_selector_all("button.state", READ_BARS)
    assert len(bars) == len(marginals.to_numpy()) if whole else bars
    for name, state, text, length in bars:
        assert float(text.strip("<>%")) / 100 == approx(marginals[name][state], abs=6e-4)
        assert length == approx(marginals[name][state], abs=1e-3)


def test_click_ask_intervene_and_reload(visit):
    page = visit(ASIA)
    check_bars(page, ASIA.marginals())
    click(page, "dysp", "True")
    check_bars(page, ASIA.marginals("dysp"))
    rise = ASIA.p("bronc | dysp") - ASIA.p("bronc")
    expect(card(page, "bronc").locator(".delta").first).to_have_text(f"▲{100 * rise:.0f}")
    expect(page.locator("#likelihood")).to_contain_text(f"{ASIA.p('dysp'):.4g}")
    ask(page, "lung or tub | not xray")
    assert shown(page, "#answer") == approx(ASIA.p("lung or tub | not xray, dysp"), rel=1e-5)
    expect(page.locator("#panel")).to_contain_text("Bayes' rule")
    page.click("#intervene")
    click(page, "bronc", "True")
    given = "dysp, do(bronc)"
    for _ in range(2):
        check_bars(page, ASIA.marginals(given))
        assert shown(page, "#answer") == approx(ASIA.p("lung or tub | not xray", given), rel=1e-5)
        page.reload()
    page.go_back()
    expect(page.locator(".chips .chip")).to_have_count(1)
    click(page, "dysp", "True")
    check_bars(page, ASIA.marginals())


def test_fast_clicks_all_count(visit):
    page = visit(ASIA)
    names = ["asia", "smoke", "xray"]
    selector = ", ".join(f"[data-name={name}] [data-state=True]" for name in names)
    page.eval_on_selector_all(selector, "buttons => buttons.forEach(button => button.click())")
    expect(page.locator(".chips .chip")).to_have_count(3)
    check_bars(page, ASIA.marginals(names))


def test_impossible_evidence_keeps_the_last_good_view(visit):
    page = visit(ASIA, "#see.smoke=True&see.tub=True")
    address = page.url
    click(page, "either", "False")
    expect(page.locator("#problem code")).to_have_text(["tub = True", "either = False"])
    expect(page.locator(".card.conflict")).to_have_count(2)
    check_bars(page, ASIA.marginals("smoke, tub"))
    assert page.url == address
    click(page, "tub", "True")
    expect(page.locator("#problem")).to_be_empty()


def test_a_bad_link_says_why_and_shows_the_prior(visit):
    for address, cause in {
        "#see.tub=True&see.either=False": "conflict",
        "#do.x=1": "lacks",
    }.items():
        page = visit(ASIA, address)
        expect(page.locator("#problem")).to_contain_text(cause)
        check_bars(page, ASIA.marginals())


def test_side_panels(visit):
    page = visit(ASIA, "#see.dysp=True")
    card(page, "lung").locator(".head").click()
    expect(page.locator("#panel table").last).to_have_text(re.compile("True0.10.9False0.010.99"))
    page.click("#tab-likeliest")
    assert shown(page, "#likeliest") == approx(ASIA.most_likely(given="dysp").probability, rel=1e-5)
    page.click("#tab-next")
    name, bits, _ = ASIA.next_observations("lung", "dysp").row(0)
    expect(page.locator("#panel tbody tr").first).to_have_text(re.compile(f"{name}.*{bits:.3g}"))
    page.click("#tab-sensitivity")
    page.select_option("#target", "lung = False")
    slope = ASIA.sensitivity("not lung", "dysp")["derivative"][0]
    expect(page.locator(".slope").first).to_have_text(f"slope {slope:.3g}".replace("-", "−"))
    ask(page, "lung or or tub")
    expect(page.locator("#panel .error")).to_contain_text("character 9")


def test_by_keyboard_alone(visit):
    page = visit(ASIA)
    page.keyboard.type("/smo\n")
    for key in ("ArrowDown", "Enter"):
        page.keyboard.press(key)
    check_bars(page, ASIA.marginals("smoke"))
    write(page, "qlu\t = F\t\n")
    expect(page.locator("#question")).to_have_value("lung = False")
    assert shown(page, "#answer") == approx(0.9)
    page.keyboard.press("Escape")
    page.keyboard.type("i/either\n")
    for key in ("ArrowDown", "ArrowDown", "Space"):
        page.keyboard.press(key)
    check_bars(page, ASIA.marginals("smoke, do(not either)"))
    page.keyboard.press("Delete")
    check_bars(page, ASIA.marginals("smoke"))
    page.keyboard.press("ArrowDown")
    assert page.evaluate("document.activeElement.textContent") in ("xray", "dysp")


def test_dragging_pans_and_sets_nothing(visit):
    page = visit(ASIA)
    before = card(page, "lung").locator(".state").first.bounding_box()
    page.mouse.move(before["x"] + 20, before["y"] + 5)
    page.mouse.down()
    page.mouse.move(before["x"] + 120, before["y"] + 5, steps=4)
    page.mouse.up()
    page.evaluate("new Promise(requestAnimationFrame)")
    assert card(page, "lung").locator(".state").first.bounding_box()["x"] == approx(
        before["x"] + 100, abs=1
    )
    check_bars(page, ASIA.marginals())


def test_the_theme_follows_the_system_and_then_the_user(visit):
    page = visit(ASIA)
    page.emulate_media(color_scheme="dark")
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")
    page.click("#theme")
    page.reload()
    expect(page.locator("html")).to_have_attribute("data-theme", "light")


def test_names_stay_text(visit):
    markup, odd = "<b id=made>x</b>", '$\\frac{a}$ "q" -> {n}; a=b&c#%'
    states = {"<i>y</i>": 0.25, "__proto__": 0.75}
    rows = dict(zip(states, [0.9, 0.2], strict=True))
    net = lk.Network({markup: states, odd: lk.cpt(markup, rows), "__proto__": 0.5})
    page = visit(net)
    click(page, odd, "True")
    click(page, "__proto__", "False")
    write(page, "q`<b\t = '<\t\n")
    page.reload()
    check_bars(page, net.marginals({odd: True, "__proto__": False}))
    assert shown(page, "#answer") == approx(0.6)
    card(page, markup).locator(".head").click()
    for tab in page.locator("[role=tab]").all():
        tab.click()
        settle(page)
        assert page.locator("#made, b, i, #panel .error").count() == 0
    assert set(page.locator(".head").all_text_contents()) == set(net.variables)


def test_an_influence_diagram(visit):
    oil = lk.example("wildcatter")
    page = visit(oil)
    check_bars(page, oil.solve().network.marginals())
    expect(page.locator("#following")).to_have_text("Test, Drill follow their best policies")
    assert shown(page, "#utility") == 22.5
    click(page, "Test", "yes")
    click(page, "Result", "diffuse")
    click(page, "Drill", "yes")
    given = "Test = yes, Result = diffuse, Drill = yes"
    check_bars(page, oil.marginals(given))
    assert shown(page, "#utility") == approx(oil.solve(given).expected_utility, rel=1e-5)
    expect(page.locator("#following")).to_have_count(0)


def test_decisions_without_a_utility_are_made_one_by_one(visit):
    net = lk.Network({"a": lk.decision(["x", "y"]), "b": lk.decision(["x", "y"])})
    page = visit(net)
    click(page, "a", "x")
    click(page, "b", "y")
    check_bars(page, net.marginals("a = x, b = y"))


def test_a_joint_marks_the_worlds_of_the_event(visit):
    page = visit(lk.dice())
    ask(page, "Die1 + Die2 >= 11")
    expect(page.locator(".world.holds")).to_have_count(3)
    click(page, "Die1", "6")
    expect(page.locator("#event")).to_have_text("0.333333")
    last_row = page.locator("#worlds tbody tr").last
    expect(last_row.locator("th, .holds")).to_have_text(["6", "0.1667", "0.1667"])


def test_a_controller_has_sliders(visit):
    tipper = lk.example("tipper")
    page = visit(tipper)
    page.get_by_role("slider", name="service").fill("3")
    page.get_by_role("spinbutton", name="food").fill("8.25")
    page.keyboard.press("Tab")
    for _ in range(2):
        expect(page.locator("output")).to_have_text(f"{tipper(service=3, food=8.25)['tip']:.6g}")
        page.reload()
    page.get_by_role("spinbutton", name="food").fill("80")
    expect(page.locator("#problem")).to_contain_text("food")


def test_a_large_network_is_searched_and_only_partly_drawn(visit):
    nodes = {f"n{at}": lk.cpt(f"n{at // 2}", {True: 0.9, False: 0.2}) for at in range(2, 1001)}
    net = lk.Network({"n1": 0.5, **nodes})
    page = visit(net)
    page.keyboard.type("/n777\n")
    click(page, "n777", "False")
    check_bars(page, net.marginals("not n777"), whole=False)
    assert page.locator(".card").count() < 100


def test_nothing_overlaps_or_is_cut_off(visit, corpus):
    page = visit(lk.load(corpus / "networks" / "alarm.bif.gz"))
    click(page, "BP", "LOW")
    boxes = page.eval_on_selector_all(".card", "all => all.map(c => c.getBoundingClientRect())")
    assert len(boxes) == 37
    for a, b in combinations(boxes, 2):
        across, down = (("left", "right"), ("top", "bottom"))
        assert any(a[end] <= b[start] or b[end] <= a[start] for start, end in (across, down))
    cut = "all => all.filter(e => e.scrollWidth > e.clientWidth).map(e => e.textContent)"
    assert page.eval_on_selector_all(".head, .label", cut) == []
