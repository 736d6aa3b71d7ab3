"""A study says what it will cost before it starts."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from maskshap.study import cost
from maskshap.study.cost import TimedStep, TimeEstimate
from maskshap.workflows import study as workflow
from tests.cli.steward import run
from tests.study.tables import study


def test_hours_come_with_their_cause_and_a_way_out():
    steps = [
        TimedStep("masking", 1, "Mask less."),
        TimedStep("fitting svr", 359, "Use another --model."),
    ]
    assert (
        TimeEstimate(10, steps).sentence(cores=2)
        == "Up to 10 trials will take about 30 minutes on 2 cores."
    )
    assert TimeEstimate(100, steps).sentence(cores=1) == (
        "Up to 100 trials will take about 10 hours on one core, and the largest part goes into "
        "fitting svr. Use another --model. Fewer --mask settings or --repeats help too."
    )


def test_long_work_is_timed_on_a_part_and_scaled_up(monkeypatch):
    sizes = []
    monkeypatch.setattr(cost, "time", SimpleNamespace(perf_counter=lambda: sum(sizes) / 1000))
    assert cost._scaled_up(sizes.append, 100, rows=1_000_000) == pytest.approx(1000)
    assert max(sizes) < 2000


@pytest.mark.slow
def test_a_study_of_hours_warns_before_its_first_trial(monkeypatch):
    class Started(Exception):
        pass

    def start(*_):
        raise Started

    monkeypatch.setattr(workflow, "run_plan", start)
    # 170 trials of 300 rows and 2¹⁸ coalitions: hours, even at a microsecond for a prediction.
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(1000, 18))).add_prefix("x")
    with pytest.warns(match="explaining svr.*--samples"), pytest.raises(Started):
        study(table.assign(y=table["x0"] > 0), model="svr", mask=None, repeats=5)


@pytest.mark.parametrize(
    ("seconds", "flags", "jobs"), [(60, "", 4), (60, "--jobs 2", 2), (1, "", 1)]
)
def test_the_command_uses_all_cores_if_that_is_worth_it(
    monkeypatch, tmp_path, seconds, flags, jobs
):
    asked = []

    def start(plan, machines, earlier):
        asked.append(machines.jobs)
        raise KeyboardInterrupt

    monkeypatch.setattr(workflow, "run_plan", start)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(workflow, "cpu_count", lambda: 4)
    monkeypatch.setattr(
        workflow, "estimate", lambda *_: TimeEstimate(5, [TimedStep("all", seconds, "")])
    )
    result = run(f"study iris {flags}")
    assert asked == [jobs]
    assert ("trials will take about" in result.stderr) == (seconds == 60)
