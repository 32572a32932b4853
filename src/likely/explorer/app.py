"""The routes. They share the model, which is immutable, and nothing else."""

import mimetypes
from collections.abc import Callable, Iterable
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar

from anyio import CapacityLimiter, to_thread
from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

import likely as lk
from likely.errors import listing
from likely.explorer import answers, controllers, schemas, tables
from likely.explorer.guards import Guard, refusal
from likely.explorer.outlines import outline_of
from likely.explorer.placement import layout_of
from likely.explorer.styles import palette_css
from likely.explorer.warming import warm_up

_STATIC = Path(__file__).parent / "static"
_JOBS_AT_ONCE = 4
T = TypeVar("T")


def create_app(
    model: Any,
    *,
    title: str = "",
    example: str = "",
    hosts: Iterable[str] = (),
    work: float = 1e10,
    memory: int | str = "1 GB",
) -> FastAPI:
    """The explorer of one model, as an ASGI application.

    `hosts` are names to answer to, besides loopback's. `work` and `memory` limit each computation.
    """
    outline = outline_of(model, title, example)
    jobs = _Jobs(model, work, memory)
    app = FastAPI(title="likely", version=lk.__version__, docs_url=None, redoc_url=None)
    api = APIRouter(
        prefix="/api",
        responses={"4XX": {"model": schemas.Problem, "description": "The request is refused."}},
        generate_unique_id_function=lambda route: route.name,
    )

    @api.get("/model")
    async def describe() -> schemas.Outline:
        """The model's variables and their states."""
        return outline

    if outline.kind == "fuzzy controller":
        _add_controller_routes(api, jobs)
    else:
        _add_probability_routes(api, jobs, outline)
    if isinstance(model, lk.Network):
        _add_network_routes(api, jobs)
    if isinstance(model, lk.Joint):
        _add_joint_routes(api, jobs)
    app.include_router(api)
    _add_page(app)
    for kind in (lk.LikelyError, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, _refuse)
    app.add_middleware(Guard, hosts=tuple(hosts))
    return app


class _Jobs:
    """Runs a few computations at a time, off the event loop and within the limits."""

    def __init__(self, model: Any, work: float, memory: int | str) -> None:
        self._model = model
        self._limits = partial(lk.limits, work=work, memory=memory)
        self._slots = CapacityLimiter(_JOBS_AT_ONCE)
        with self._limits():  # A bad limit is refused now, and not in every request.
            if isinstance(model, lk.Model):
                warm_up(model)

    async def run(self, job: Callable[..., T], *arguments: object) -> T:
        def limited() -> T:
            with self._limits():
                return job(self._model, *arguments)

        return await to_thread.run_sync(limited, limiter=self._slots)


def _add_probability_routes(api: APIRouter, jobs: _Jobs, outline: schemas.Outline) -> None:
    placed = cache(lambda model: layout_of(model, outline))

    @api.get("/layout")
    async def layout() -> schemas.Layout:
        """Where the page draws each node and arc."""
        return await jobs.run(placed)

    @api.post("/marginals")
    async def marginals(findings: schemas.Findings) -> schemas.Marginals:
        """The distribution of every variable."""
        return await jobs.run(answers.marginals, findings)

    @api.post("/likelihood")
    async def likelihood(findings: schemas.Findings) -> schemas.Likelihood:
        """The natural logarithm of the probability of the evidence."""
        return await jobs.run(answers.likelihood, findings)

    @api.post("/query")
    async def query(asked: schemas.WorkedQuestion) -> schemas.Result:
        """The probability of an event, or the table of a list of variables."""
        return await jobs.run(answers.query, asked)

    @api.post("/most-likely")
    async def most_likely(findings: schemas.Findings) -> schemas.MostLikely:
        """The most probable setting of all that is unobserved."""
        return await jobs.run(answers.most_likely, findings)

    @api.post("/next-observations")
    async def next_observations(asked: schemas.RankingQuestion) -> schemas.Observations:
        """The variables that would tell most about a variable or event."""
        return await jobs.run(answers.next_observations, asked)


def _add_network_routes(api: APIRouter, jobs: _Jobs) -> None:
    @api.get("/table")
    async def table(node: str) -> schemas.Table:
        """A variable's conditional table, or a utility's values."""
        return await jobs.run(tables.of_node, node)

    @api.post("/sensitivity")
    async def sensitivity(asked: schemas.RankingQuestion) -> schemas.Influences:
        """The network's numbers that move an event's probability most."""
        return await jobs.run(answers.sensitivity, asked)

    @api.post("/solve")
    async def solve(findings: schemas.Findings) -> schemas.Solution:
        """The best policy of each open decision."""
        return await jobs.run(answers.solve, findings)


def _add_joint_routes(api: APIRouter, jobs: _Jobs) -> None:
    @api.post("/worlds")
    async def worlds(asked: schemas.WorldsQuestion) -> schemas.Worlds:
        """The worlds, with those marked in which an event holds."""
        return await jobs.run(tables.worlds, asked)


def _add_controller_routes(api: APIRouter, jobs: _Jobs) -> None:
    @api.post("/evaluate")
    async def evaluate(readings: schemas.Readings) -> schemas.Firing:
        """The outputs, with the memberships and rule strengths behind them."""
        return await jobs.run(controllers.firing, readings)


def _add_page(app: FastAPI) -> None:
    mimetypes.add_type("text/javascript", ".js")  # The registry of Windows may say otherwise.
    app.mount("/static", StaticFiles(directory=_STATIC))

    @app.get("/", include_in_schema=False)
    async def page() -> Response:
        return FileResponse(_STATIC / "index.html")

    @app.get("/palette.css", include_in_schema=False)
    async def palette() -> Response:
        return Response(palette_css(), media_type="text/css")


async def _refuse(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        message = f"{error.detail}: {request.method} {request.url.path[:100]}. See /openapi.json."
        return refusal(error.status_code, "BadRequest", message)
    if isinstance(error, RequestValidationError):
        faults = (f"{'.'.join(map(str, e['loc'][:3]))}: {e['msg']}" for e in error.errors())
        return refusal(422, "BadRequest", listing(faults, 5))
    if isinstance(error, lk.ImpossibleEvidence):
        return refusal(409, "ImpossibleEvidence", str(error), error.findings)
    kind = "TooLarge" if isinstance(error, lk.TooLarge) else "QueryError"
    return refusal(422, kind, str(error))
