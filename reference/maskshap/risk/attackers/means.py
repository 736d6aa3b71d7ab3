"""Suspect those towards whom the file's means lean. Each member pulls them a little their way."""

from maskshap.risk.scenes import Answers, GuessScene


def suspect(scene: GuessScene) -> Answers:
    if scene.has_shadows:
        points = scene.views["z-scores"]
        centre = points.records.mean(axis=0)
        yield "means", (points.records - centre) @ (points.rows.mean(axis=0) - centre)
