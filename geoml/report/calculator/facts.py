"""What a calculator says of its own model: its age, its scores, and what to beware of."""

from geoml.messages import Note
from geoml.models.saved import SavedModel
from geoml.report.calculator.forms import Export
from geoml.report.formatting import SYNTHETIC, score
from geoml.report.target_results import TargetResults, results_by_target
from geoml.store.results import Run
from geoml.store.updates import updates


def facts(run: Run) -> list[Note]:
    asked = results_by_target(run)
    told = [
        Note(
            "{model}, trained on {data} on {date}.",
            model=asked[0].main,
            data=run.info["data"]["name"],
            date=run.info["started"][:10],
        )
    ]
    if made := updates(run.path):
        told.append(
            Note(
                "Last updated on {date}. The scores are from before that.", date=made[-1].time[:10]
            )
        )
    if credit := run.info["data"]["credit"]:
        told.append(Note("Source: {credit}", credit=credit))
    return told + [_scores(results).about(results.label) for results in asked]


def cautions(saved: SavedModel) -> list[Note]:
    told = [SYNTHETIC] if saved.synthetic else []
    for name, model in saved.targets.items():
        own = model.cautions()
        if model.calibration is None:
            own = [Note("This model has no intervals, so no row can be called clear.")]
        told += [note.about(name) for note in own]
    return told


def disclosure(export: Export) -> Note:
    """What a person who gets the file can learn of the training data."""
    if export.training_rows:
        return Note(
            "The file holds training rows (at least {count}), which this model needs in order to "
            "predict. Share it only with those who may see the data.",
            count=export.training_rows,
        )
    if export.training_values:
        return Note(
            "The file holds no whole training row, but this model keeps single values of them. "
            "Share it only with those who may see those."
        )
    return Note(
        "The file holds no training rows: only the model, its errors and the inputs' ranges."
    )


def _scores(results: TargetResults) -> Note:
    shown = {
        metric: str(score(metric, found["mean"]))
        for (model, metric), found in results.scores.items()
        if model == results.main
    }
    if results.metric not in shown:
        return Note("no rows were held out, so the model has no score.")
    if results.classes:
        return Note("on held-out rows, accuracy {accuracy}.", accuracy=shown["accuracy"])
    rmse, r2 = shown["rmse"], shown.get("r2", "-")
    if "coverage" not in shown:
        return Note("on held-out rows, RMSE {rmse} and R2 {r2}.", rmse=rmse, r2=r2)
    return Note(
        "on held-out rows, RMSE {rmse} and R2 {r2}; the intervals held {coverage}.",
        rmse=rmse,
        r2=r2,
        coverage=shown["coverage"],
    )
