"""A program written against release 0.1.0. It uses every public name, argument and flag.

It must run as it stands under every later release, so it is never edited. It writes into the
current folder.
"""

import json
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
from click.testing import CliRunner
from distributed import LocalCluster
from matplotlib.figure import Figure
from sklearn.linear_model import LinearRegression, Ridge

import maskshap as m
from maskshap import report
from maskshap.cli import main

HERE = Path(__file__).parent
generator = np.random.default_rng(0)
X = generator.normal(size=(60, 3)).round(3)
y = (X @ [3, 2, 1] + generator.normal(scale=0.1, size=60)).round(3)
frame = pd.DataFrame(X, columns=["a", "b", "c"])
people = frame.assign(y=y, spare=generator.normal(size=60).round(3))


def maskings():
    groups = []
    line = [[0], [1], [2], [3], [100], [101], [102]]
    masked = m.mdav(
        X=line, k=3, standardize=False, block_size=8, progress=True, trace=groups.append
    )
    assert masked.ravel().tolist() == [1.5] * 4 + [101] * 3
    first = groups[0]
    assert (first.number, first.rows, first.around, first.centroid) == (0, (6, 5, 4), 6, (101,))
    assert m.mondrian(X=[[0], [2], [7], [9]], k=2).ravel().tolist() == [1, 1, 8, 8]
    refined = m.refined_mdav(X=[[0], [1], [2], [10], [11]], k=2, progress=True)
    assert refined.ravel().tolist() == [1, 1, 1, 10.5, 10.5]
    restored = m.restore_covariance(masked=m.mdav(frame, 3), original=frame)
    assert np.allclose(restored.cov(), frame.cov())
    low_rank = [m.svd(X=X, k=1), m.pca(X=X, k=1), m.nmf(X=X, k=1)]
    assert np.linalg.matrix_rank(low_rank, tol=1e-8).tolist() == [1, 2, 2]
    assert (m.gaussian_noise(X=X, variance_ratio=0.5, rng=0) != X).all()
    assert (m.laplace_noise(X=X, variance_ratio=0.5, rng=0) != X).all()
    assert (m.laplace_noise(X, scale=1) != X).all()
    assert (m.laplace_noise(X, epsilon=1, bounds=(-5, 5)) != X).all()
    with suppress(m.InputError):
        m.mdav(X, 61)
        raise AssertionError("k = 61 was taken for 60 rows")
    assert issubclass(m.InputError, ValueError)
    assert str(m.InputError("Mine.")) == "Mine."


def measures():
    X, masked = [[0], [2], [4], [6]], [[1], [1], [5], [5]]
    risk = m.disclosure_risk(X=X, masked=masked)
    assert risk == m.Risk(2, 0.5) == m.Risk(smallest_class=2, linkage=0.5)
    assert (risk.smallest_class, risk.linkage) == (2, 0.5)
    assert np.isclose(m.information_loss(X=X, masked=masked), 20)
    drift = m.compare(original=[[4, 3, 2, 1]], masked=[[3, 4, 2, 1]], top=1)
    again = m.Drift(
        distance_of_means=drift.distance_of_means,
        spearman_of_means=drift.spearman_of_means,
        mean_distance=drift.mean_distance,
        mean_spearman=drift.mean_spearman,
        distortion_rate=drift.distortion_rate,
        irregularity=drift.irregularity,
        irregularity_bounded=drift.irregularity_bounded,
        importance_spearman=drift.importance_spearman,
        top_overlap=drift.top_overlap,
        constant_rows=drift.constant_rows,
    )
    assert (again.distortion_rate, again.mean_spearman, again.top_overlap) == (0.5, 0.8, 0)


def explanations():
    terms = []
    assert m.shapley_values(game=lambda S: len(S) ** 2, n=2, trace=terms.append) == [2, 2]
    last = terms[-1]
    assert (last.player, last.coalition, last.weight, last.gain) == (1, {0}, 0.5, 3)
    model = LinearRegression().fit(frame, y)
    exact = m.explain(model=model, X=frame, game="interventional", background=frame)
    assert np.allclose(exact.values, model.coef_ * (X - X.mean(axis=0)))
    sampled = m.explain(model.predict, frame, background=frame, samples=20, rng=0)
    assert sampled.standard_errors.shape == X.shape
    again = m.Explanation(
        values=exact.values,
        base_values=exact.base_values,
        data=exact.data,
        feature_names=exact.feature_names,
        standard_errors=None,
    )
    assert again.feature_names == ["a", "b", "c"]
    assert isinstance(again.data, np.ndarray)
    with suppress(ImportError):  # shap is no dependency
        assert np.array_equal(again.to_shap().values, exact.values)

    ax = Figure().subplots(3)
    assert ax[0] is report.plot_importances(
        explanation=exact, masked=again, top=2, output_names=["y"], ax=ax[0]
    )
    assert ax[1] is report.plot_beeswarm(explanation=exact, top=2, output=0, ax=ax[1])
    assert ax[2] is report.plot_dependence(
        explanation=exact, feature="a", color_by="b", output=0, ax=ax[2]
    )


def files():
    lines = people.assign(code=range(100, 160)).to_csv(index=False, sep=";", decimal=",")
    Path("people.csv").write_text(f"People\n{lines}The end\n", encoding="cp1252")
    people.to_excel("people.xlsx", sheet_name="all", index=False)
    table = m.read_table(
        path="people.csv",
        separator=";",
        decimal=",",
        encoding="cp1252",
        header=2,
        footer=1,
        missing="-999",
        text="code",
    )
    assert np.array_equal(table[["a", "b", "c"]], X)
    assert table["code"].iloc[0] == "100"
    assert (table.attrs["source"], type(table.attrs["notes"])) == ("people.csv", list)
    assert np.array_equal(m.read_table("people.xlsx", sheet="all"), people)


def studies(address):
    study = m.run_study(
        table=people,
        target="y",
        drop="spare",
        task="regression",
        mask={"ours": "mdav:5", "mine": lambda X, rng: X + rng.normal(size=X.shape)},
        model={"ridge": Ridge()},
        game="interventional",
        samples=20,
        repeats=2,
        seed=1,
        mask_target=True,
        max_linkage=0.25,
        jobs=1,
        scheduler=address,
        out="from-python",
        force=True,
        progress=False,
    )
    loaded = m.Study.load(folder="from-python")
    again = m.Study(
        results=loaded.results,
        settings=loaded.settings,
        data=loaded.data,
        notes=loaded.notes,
        versions=loaded.versions,
        complete=loaded.complete,
    )
    assert again.results.equals(study.results)
    assert (again.settings["target"], again.data["features"]) == (["y"], ["a", "b", "c"])
    assert {"mdav", "mine", "bootstrap"} < set(again.results["masking"])
    advice = again.advice
    assert advice.sentences[0] in str(advice)
    assert (advice.setting, advice.command) == (study.advice.setting, study.advice.command)

    ax = Figure().subplots(2)
    assert ax[0] is report.plot_curves(results=study, measure="mean_spearman", ax=ax[0])
    assert ax[1] is report.plot_tradeoff(
        results=study.results, measure="score", max_linkage=0.2, ax=ax[1]
    )


def sse(data, groups):
    data, groups = np.asarray(data, dtype=float), np.asarray(groups)
    parts = [data[groups == group] for group in np.unique(groups)]
    return sum(((part - part.mean(axis=0)) ** 2).sum() for part in parts)


def verdicts():
    verdict = m.verify(
        operation="sse",
        implementation=sse,
        seed=1,
        require=["convention"],
        known_failures=HERE / "known-failures.toml",
        timeout=60,
        law="sse.vectors",
        case="sse/pair-and-one",
    )
    again = m.Verdict(
        operation=verdict.operation,
        seed=verdict.seed,
        outcomes=verdict.outcomes,
        unexpected_passes=verdict.unexpected_passes,
        whole=verdict.whole,
    )
    assert (again.conforms, again.failed, again.as_dict()["whole"]) == (True, [], False)
    assert m.verify("sse", [sys.executable, HERE / "adapter.py"])
    for law in m.laws(operation="sse", require=["convention"]):
        law(sse, seed=2, timeout=60)
        assert law.id == str(law)


def run(line, *more, status=0):
    result = CliRunner().invoke(main, [*line.split(), *map(str, more)], catch_exceptions=False)
    assert result.exit_code == status, (line, result.output)
    return result.stdout


def commands(address):
    reading = "--separator ; --decimal , --encoding cp1252 --header 2 --footer 1"
    reading += " --missing -999 --text code"
    assert m.__version__ in run("--version")
    assert "study" in run("-h")
    run(
        f"study people.csv {reading} --target y --drop spare --task regression --mask mdav:5,6"
        " --mask gaussian --model linear --game baseline --samples 20 --repeats 2 --seed 1"
        " --mask-target --max-linkage 0.3 --jobs 1 --out from-shell --force"
    )
    assert {"results.csv", "study.json", "report.html"} <= {
        path.name for path in Path("from-shell").iterdir()
    }
    run(
        "study people.xlsx --sheet all --target y --mask mondrian:5 --model tree --repeats 1",
        *("--scheduler", address),
    )

    run(
        f"mask people.csv {reading} --with mdav:5 --keep y --drop spare --block-size 30"
        " --out masked.csv --force"
    )
    masked = m.read_table("masked.csv")
    assert list(masked) == ["a", "b", "c", "y"]
    assert np.array_equal(masked["y"], y)
    assert masked[["a", "b", "c"]].value_counts().min() == 5
    for setting in (
        *("mondrian:5", "refined-mdav:5", "restored-mdav:5", "svd:2", "pca:2", "nmf:2"),
        *("gaussian:1", "laplace:1", "laplace-scale:1"),
    ):
        run(f"mask people.xlsx --sheet all --with {setting} -o masked.xlsx --force")
    run(
        f"audit people.csv masked.csv {reading} --k 5 --max-linkage 0.2 --keep y --drop spare"
        " --target y --model linear --game baseline --repeats 2 --seed 1"
    )
    run("audit people.xlsx masked.xlsx --sheet all --k 5", status=1)
    run("audit people.xlsx absent.xlsx", status=2)

    assert "sse.pairs" in run("laws sse")
    run("vectors vectors")
    assert json.loads(Path("vectors/sse.json").read_text(encoding="utf-8"))["operation"] == "sse"
    Path("mine.py").write_text("def sse(data, groups):\n    return 2.0\n", encoding="utf-8")
    printed = run(
        "verify sse --python mine:sse --seed 1 --require refusal --timeout 60 --law sse.vectors"
        " --case sse/pair-and-one --json --junit verdict.xml",
        *("--known-failures", HERE / "known-failures.toml"),
    )
    assert json.loads(printed)["conforms"]
    assert "<testsuite" in Path("verdict.xml").read_text(encoding="utf-8")
    run("verify sse --python mine:sse", status=1)
    run("verify sse --", sys.executable, HERE / "adapter.py")


if __name__ == "__main__":
    maskings()
    measures()
    explanations()
    files()
    verdicts()
    with LocalCluster(
        n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        studies(cluster.scheduler_address)
        commands(cluster.scheduler_address)
