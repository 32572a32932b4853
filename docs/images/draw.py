"""Draws the manual's pictures again: python docs/images/draw.py"""

from pathlib import Path

from matplotlib.figure import Figure

import likely as lk

HERE = Path(__file__).parent
asia, tipper = lk.example("asia"), lk.example("tipper")
weather = lk.Network(
    {"sun": 0.7, "Temp": lk.cpt(["sun"], {True: lk.Normal(22, 4), False: lk.Normal(11, 3)})}
)

lk.plots.save(asia.plot(given="xray, do(smoke)"), HERE / "network.svg")
lk.plots.save(lk.example("wildcatter").plot(), HERE / "decisions.svg")
lk.plots.save(asia.plot("lung | xray, dysp", kind="tornado"), HERE / "tornado.svg")
lk.plots.save(tipper.plot(given={"service": 3, "food": 8}), HERE / "rules.svg")

gaps = {"hspace": 0.08, "wspace": 0.08}
axes = Figure(figsize=(12, 8.4), layout="constrained").subplots(2, 2, gridspec_kw=gaps).ravel()
lk.example("dentist").plot(ax=axes[0])
asia.plot("smoke and (bronc or dysp)", ax=axes[1])
lk.example("librarian").plot("Librarian | Fits", kind="bayes", ax=axes[2])
weather.plot("15 < Temp <= 25", ax=axes[3])
lk.plots.save(axes[0], HERE / "questions.svg")
