"""The choice of a setting, as figures and in words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import pandas as pd

from maskshap.checks import quoted
from maskshap.study.commands import release_command
from maskshap.study.gating import Figures, GateFigure, gate_figures, will_pass
from maskshap.study.ranking import (
    Standing,
    beats_chance,
    by_setting,
    choose,
    merit,
    models_that_learn,
    named,
    rank,
)
from maskshap.study.settings import FORMAT_VERSION

if TYPE_CHECKING:
    from maskshap.study.results import Study

MOST_PAIRS = 2  # that a sentence names


@dataclass(frozen=True)
class ModelCost:
    """What a setting costs one model, beside that model's own floors. Means over the repeats."""

    model: str
    repeats: int
    agreement: float
    least: float  # the agreement of the worst repeat
    most: float  # and of the best
    floor: float  # the agreement after mere retraining
    floor_control: str  # "reseed" or "bootstrap", whichever moves this model more
    least_floor: float  # that control's worst repeat
    chance: float  # the agreement of a model of shuffled labels
    beats_chance: bool
    score_name: str  # "R²", "AUC" or "accuracy"
    score: float
    unmasked_score: float
    log_loss: float  # NaN in a regression
    unmasked_log_loss: float

    def __str__(self) -> str:
        spread = f" ({self.least:z.2f} to {self.most:z.2f} over {self.repeats} repeats)"
        floor = f"{self.floor:z.2f}"
        if not self.beats_chance:
            amounts_to = f"not clearly more than shuffled labels give ({self.chance:z.2f})"
        elif self.agreement >= self.floor:
            amounts_to = f"no less than after mere retraining ({floor})"
        elif self.agreement >= self.least_floor:
            amounts_to = (
                f"within the spread of mere retraining ({floor}, at worst {self.least_floor:z.2f})"
            )
        else:
            amounts_to = (
                f"less than after mere retraining ({floor}), while shuffled labels give "
                f"{self.chance:z.2f}"
            )
        scores = f"{self.score_name} is {self.score:z.2f} ({self.unmasked_score:z.2f} unmasked)"
        if pd.notna(self.log_loss):
            scores += f", and log loss {self.log_loss:.2f} ({self.unmasked_log_loss:.2f} unmasked)"
        return (
            f"For {self.model}, agreement is {self.agreement:z.2f}"
            f"{spread if self.repeats > 1 else ' in one repeat'}, which is {amounts_to}. {scores}."
        )


@dataclass(frozen=True)
class Advice:
    """What a study advises. `setting` and `command` are None where it can advise nothing.

    The figures are those of `about`: the advised setting, or else the one that came closest.
    """

    setting: str | None
    decision: list[str]  # what to do, and why
    command: str | None = None
    protection: list[str] = field(default_factory=list)  # what an attacker can and cannot learn
    cost: list[str] = field(default_factory=list)  # what the analyst loses
    caveats: list[str] = field(default_factory=list)

    about: str | None = None
    gates: list[GateFigure] = field(default_factory=list)  # none for a private setting
    dry_runs: int = 0  # that `gates` come from; with none, they come from the trials
    epsilon: float | None = None  # of a private setting
    models: list[ModelCost] = field(default_factory=list)

    @property
    def sentences(self) -> list[str]:
        return [*self.decision, *self.protection, *self.cost, *self.caveats]

    def __str__(self) -> str:
        return "\n".join([*self.sentences, *filter(None, [self.command])])


def advise(study: "Study") -> Advice:
    settings = study.settings
    useful, set_aside = models_that_learn(study.results, settings.task)
    extremes = study.data["extremes"]
    if useful.empty:
        next_step = "So there is no advice. Try another --model, --target or set of columns."
        return Advice(None, [*set_aside, next_step], caveats=extremes)

    standings = rank(study.results, settings, study.data["dry_runs"])
    chosen = choose(standings)
    about = chosen or _closest(standings)
    if about is None:
        verdict = "No setting is acceptable: none has results for every repeat. The notes say why."
        return Advice(None, [verdict], caveats=[*set_aside, *extremes])

    gates = [] if about.is_private else gate_figures(_measurements(study, about), settings.gates)
    models = model_costs(useful, about.name, settings.task)
    caveats = [*_if_target_were_masked(study, standings, chosen), *set_aside, *extremes]
    if chosen is None:
        decision, protection = list(_refusal(about, standings)), []
        cost = [str(model) for model in models] if about.is_open else []
    else:
        decision = list(_reasons(chosen, standings))
        protection = list(_protection(study, chosen, gates))
        cost = [*map(str, models), *_lost_pairs(study, chosen, models)]
        caveats = [*_of_the_setting(study, chosen), *caveats]
    return Advice(
        setting=chosen.name if chosen else None,
        decision=decision,
        command=_command(study, chosen) if chosen else None,
        protection=protection,
        cost=cost,
        caveats=caveats,
        about=about.name,
        gates=gates,
        dry_runs=len(about.dry_runs),
        epsilon=about.setting.parameter if about.setting and about.is_private else None,
        models=models,
    )


def model_costs(results: pd.DataFrame, setting: str, task: str | None) -> list[ModelCost]:
    """The cost of a setting for each model that ran under it and under all four controls."""
    costs = []
    for model, runs in named(results).groupby("model", sort=False):
        masked, unmasked = (runs[runs["setting"] == name] for name in (setting, "none"))
        if masked.empty:
            continue
        means, (column, name) = by_setting(runs), merit(runs, task)
        control = str(means["agreement"][["bootstrap", "reseed"]].idxmin())
        cost = ModelCost(
            model=str(model),
            repeats=len(masked),
            agreement=means["agreement"][setting],
            least=means["least_agreement"][setting],
            most=means["most_agreement"][setting],
            floor=means["agreement"][control],
            floor_control=control,
            least_floor=means["least_agreement"][control],
            chance=means["agreement"]["shuffled"],
            beats_chance=beats_chance(means, setting),
            score_name=name,
            score=masked[column].mean(),
            unmasked_score=unmasked[column].mean(),
            log_loss=masked["log_loss"].mean(),
            unmasked_log_loss=unmasked["log_loss"].mean(),
        )
        costs.append(cost)
    return costs


def _command(study: "Study", chosen: Standing) -> str | None:
    if chosen.setting is None:  # no command can name a user's function
        return None
    rows = study.data["all_rows"]
    return release_command(
        chosen.setting, study.settings, masks_target=chosen.masks_target, rows=rows
    )


def _closest(standings: Sequence[Standing]) -> Standing | None:
    """The setting that got furthest: to a dry run, past its trials, or else the least linkable."""
    dry_run = [each for each in standings if each.dry_runs and each.failures]
    judged = [each for each in standings if each.is_open or each.failures]
    return next(iter(dry_run or judged), None)


def _measurements(study: "Study", standing: Standing) -> Sequence[Figures]:
    """A setting's figures of risk: those of its dry runs or, if it had none, of its trials."""
    if standing.dry_runs:
        return [run["figures"] for run in standing.dry_runs]
    runs = named(study.results)
    return runs[runs["setting"] == standing.name].to_dict("records")


def _why_not(standing: Standing) -> str:
    where = "a dry run of the release" if standing.dry_runs else "the trials"
    failure = standing.failures[0]
    outcome = "passed too narrowly" if failure.code == "close" else f"failed in {where}"
    return f"{standing.name} {outcome}: {failure.sentence}."


def _refusal(closest: Standing, standings: Sequence[Standing]) -> Iterator[str]:
    if any(each.is_open for each in standings):
        reason = "each fails a gate, or keeps the explanations no better than shuffled labels do"
    else:
        all_fail = all(each.failures for each in standings)
        which = "that were tried" if all_fail else "with results for every repeat"
        reliably = " reliably" if any(each.verdict == "close" for each in standings) else ""
        reason = f"none of those {which}{reliably} passes the gates"
    yield f"No setting is acceptable: {reason}."
    if closest.is_open:
        return
    yield _why_not(closest)
    codes = {each.code for each in closest.failures}
    if not codes & {"not-measured", "refused"}:  # which stronger masking would not mend
        stronger = closest.setting and next(closest.setting.stronger(rows=10**6), None)
        tried = stronger is None or any(each.name == str(stronger) for each in standings)
        yield f"Try stronger masking{'' if tried else f', such as --mask {stronger}'}."
    if codes == {"membership"}:
        yield "If it is no secret who is in the table, --max-membership 1 lifts that gate."


def _reasons(chosen: Standing, standings: Sequence[Standing]) -> Iterator[str]:
    rivals = [each for each in standings if each.is_open and each.beats_chance]
    if chosen is not rivals[0]:
        best = rivals[0]
        yield (
            f"Use {chosen.name}. It has a guarantee that holds against every attacker, and its "
            f"agreement, {chosen.agreement:z.2f}, is within the spread of the best setting: "
            f"{best.name} has {best.agreement:z.2f}, and {best.least_agreement:z.2f} at worst."
        )
    elif sum(not each.failures for each in standings) == 1 < len(standings):
        yield f"Use {chosen.name}. A gate rules out every other setting that was tried."
    else:
        yield f"Use {chosen.name}. Of those that no gate rules out, it keeps explanations best."
    if better := [each for each in standings if each.dry_runs and each.failures]:
        first = max(better, key=lambda each: each.agreement)
        yield f"With an agreement of {first.agreement:z.2f}, {_why_not(first)}"


def _protection(study: "Study", chosen: Standing, gates: Sequence[GateFigure]) -> Iterator[str]:
    if chosen.setting and chosen.is_private:
        yield (
            f"Its file is wholly synthetic, and differentially private with ε = "
            f"{chosen.setting.parameter:g}, so it needs no gates. But choosing a setting by a "
            "study of the same table is outside the guarantee, and so are this study's figures."
        )
        return
    if will_pass(chosen.dry_runs):
        runs = "a dry run" if len(chosen.dry_runs) == 1 else f"{len(chosen.dry_runs)} dry runs"
        where = f"It passed {runs} of the release on the whole table."
    elif chosen.setting is None:
        where = "A function of your own gets no dry run, so only the quick attackers have tried it."
    elif study.settings.measured_as < FORMAT_VERSION:
        where = "It has not met today's gates and attackers, so its release may fail."
    else:
        where = "Its dry runs are not finished, so its release may fail."
    figures = "; ".join(map(_in_words, gates))
    yield f"{where} At worst, for everyone and for the most unusual people: {figures}."


def _in_words(gate: GateFigure) -> str:
    if gate.worst is None:
        return f"{gate.name} was not measured"
    if gate.is_lower_limit:
        figure, limit = f"{gate.worst:.0f}", f"at least {gate.limit:g}"
    else:
        both = (each for each in (gate.everyone, gate.unusual) if each is not None)
        figure, limit = " and ".join(f"{each:z.2f}" for each in both), f"limit {gate.limit:g}"
    return f"{gate.name} {figure} ({'gate lifted' if gate.lifted else limit})"


def _lost_pairs(study: "Study", chosen: Standing, models: Sequence[ModelCost]) -> Iterator[str]:
    for model in (each.model for each in models):
        lost = [p for p in study.pairs if p.lost and (p.setting, p.model) == (chosen.name, model)]
        if lost:
            pairs = ", and of ".join(
                f'"{pair.first}" with "{pair.second}" (it keeps {max(pair.kept, 0):.0%}, and '
                f"retraining {pair.bootstrap:z.0%})"
                for pair in lost[:MOST_PAIRS]
            )
            yield f"For {model}, it weakens the interaction of {pairs}."


def _of_the_setting(study: "Study", chosen: Standing) -> Iterator[str]:
    settings, data, target = study.settings, study.data, quoted(study.settings.target)
    yield from chosen.setting.caveats if chosen.setting else ()
    if settings.keep:
        kept = quoted(settings.keep)
        yield f"This assumes that no attacker knows {kept}, and that it is no secret."
    if chosen.is_private or settings.mask_target or set(settings.target) <= set(settings.keep):
        return
    if chosen.masks_target:
        yield f"This setting masks the target {target} too."
        return
    alone = data["unique_target_rows"]
    count = f": {alone:,} of {data['rows']:,} rows have a target that no other row has"
    yield (
        f"The target {target} is not masked, and is taken to be unknown to an attacker. To one who "
        f"knows it, it can single rows out{count if alone else ' within their groups'}."
    ) + ("" if set(settings.target) & set(settings.sensitive) else " --mask-target masks it too.")


def _if_target_were_masked(
    study: "Study", standings: Sequence[Standing], chosen: Standing | None
) -> Iterator[str]:
    """Name the best setting that only its unmasked target holds back, if it beats the choice."""
    targets, means = study.settings.target, by_setting(study.results)
    if set(targets) & {*study.settings.sensitive, *study.settings.keep}:
        return

    def leaks_target(each: Standing) -> bool:
        if each.masks_target or {failure.code for failure in each.failures} != {"inference"}:
            return False
        if each.dry_runs:
            return each.dry_runs[-1]["secret"] in targets
        return bool(means["target_inference"][each.name] == means["inference"][each.name])

    best = max(filter(leaks_target, standings), key=lambda each: each.agreement, default=None)
    if best and best.beats_chance and (chosen is None or best.agreement > chosen.agreement):
        yield (
            f"The only gate that {best.name} failed is inference, where the worst secret is the "
            f"unmasked target {quoted(targets)}. Try --mask-target."
        )
