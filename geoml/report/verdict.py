"""The verdict on a run's main model, against each of the others."""

import math

import pandas as pd

from geoml.evaluation.significance import Comparison, Design, caught, compare
from geoml.messages import Note, listing
from geoml.report.formatting import OUTCOMES, Table, Text, in_unit, joined, number
from geoml.report.target_results import TargetResults

PARTS = {
    "reducer": Note("The reducer"),
    "optimizer": Note("The optimizer"),
    "search": Note("The optimizer, over random search"),
    "monotone": Note("The monotone constraint (below 0, its cost)"),
    "drives": Note("Starting from the other drives"),
}
METHODS = {
    "resampled": Note("Paired tests on {count} test rows, allowing for splits that overlap."),
    "blocks": Note("Paired tests on {count} test rows and on their contiguous folds."),
    "fixed": Note(
        "Paired tests on {count} test rows, allowing for neighbouring errors being alike."
    ),
}
MOST_GROWTH = 100  # nobody will gather over this many times the test rows


def compare_models(results: TargetResults, model: str | None = None) -> dict[str, Comparison]:
    """Compare one model, by default the main one, with each other that shares its test rows."""
    model = model or results.main
    return results.run.remembered(
        (type(results), results.target, results.horizon, model), lambda: _compared(results, model)
    )


def _compared(results: TargetResults, model: str) -> dict[str, Comparison]:
    errors = results.errors
    if results.balanced:
        errors = {label: weighted_by_class(own) for label, own in errors.items()}
    comparisons = {
        other: compare(
            errors[model],
            errors[other],
            results.design,
            rows=results.run.info["data"]["rows_used"][results.target],
            classes=results.classes,
            comparisons=_comparison_count(results, other),
        )
        for other in results.models()
        if other != model and {model, other} <= errors.keys()
    }
    return {other: found for other, found in comparisons.items() if found}


def weighted_by_class(errors: pd.DataFrame) -> pd.DataFrame:
    """Scale the misses so that their mean square is 1 less the mean of the classes' recalls."""
    seeds = errors.groupby("seed")["measured"]
    own = errors.groupby(["seed", "measured"])["measured"].transform("size")
    weights = seeds.transform("size") / seeds.transform("nunique") / own
    return errors.assign(error=errors["error"] * weights**0.5)


def _comparison_count(results: TargetResults, label: str) -> int:
    """The count of comparisons for Bonferroni's correction, when comparing with this model.

    A model must beat every baseline, so a chance win over one gains it nothing, and each baseline
    counts alone. The user can try any number of comparators until one loses by chance, so they
    count together. So do the variants of an ablation.
    """
    if label in results.models("baseline"):
        return 1
    ablated = {model["label"]: bool(model.get("ablates")) for model in results.run.info["models"]}
    return max(1, sum(ablated[other] == ablated[label] for other in results.models("comparator")))


def verdict_tables(results: TargetResults) -> list[Table]:
    """The verdict against the other models and, in an ablation, what each part gained."""
    parts = {model["label"]: model.get("ablates") for model in results.run.info["models"]}
    classes, model, comparisons = results.classes, results.main, compare_models(results)
    unit = "%" if classes else results.unit
    if results.balanced:
        meaning = Note(
            "Balanced accuracy (the mean recall of the classes) of {model} minus the other's, in "
            "percentage points.",
            model=model,
        )
        gain = Note("A gain is the rise in balanced accuracy, in percentage points.")
    elif classes:
        meaning = Note("Accuracy of {model} minus the other's, in percentage points.", model=model)
        gain = Note("A gain is the rise in accuracy, in percentage points.")
    else:
        meaning = Note(
            "The difference is the RMSE of {model} minus the other's, so a negative one "
            "favours {model}.",
            model=model,
        )
        gain = Note("A gain is the fall in RMSE.")

    def table(title: Note, header: list[Text], remark: Note, ablation: bool) -> Table:
        own = {name: found for name, found in comparisons.items() if bool(parts[name]) == ablation}
        rows = [
            [PARTS[parts[name]] if ablation else name, *difference_cells(found, classes, ablation)]
            for name, found in own.items()
        ]
        remarks = [remark, *method_notes(list(own.items()), results.design)]
        if (family := max((_comparison_count(results, name) for name in own), default=1)) > 1:
            remarks.append(bonferroni_note(family))
        names, *sizes = *header, Note("95% interval")
        header = [names, *(in_unit(size, unit) for size in sizes), Note("Verdict")]
        return Table(title, header, rows, remarks)

    verdict = Note("Verdict on {model}", model=model)
    tables = [
        table(verdict, [Note("Against"), Note("Difference")], meaning, ablation=False),
        table(Note("What each part gained"), [Note("Part"), Note("Gain")], gain, ablation=True),
    ]
    return [found for found in tables if found.rows]


def headline(results: TargetResults) -> dict[str, Note]:
    """The verdict as a sentence for each outcome that occurred."""
    model, comparisons = results.main, compare_models(results)
    others: dict[str, Text] = dict.fromkeys(OUTCOMES, "")
    for outcome in {found.outcome for found in comparisons.values()}:
        names = [name for name, found in comparisons.items() if found.outcome == outcome]
        others[outcome] = joined(Note("'{model}'", model=name) for name in names)
    sentences = {
        "better": Note("{model} is better than {others}.", model=model, others=others["better"]),
        "worse": Note("{model} is worse than {others}.", model=model, others=others["worse"]),
        "mixed": Note(
            "Neither {model} nor {others} is better: the more accurate catches clearly fewer "
            "cases of the class that matters most.",
            model=model,
            others=others["mixed"],
        ),
        "cannot tell": Note(
            "The test shows no clear difference between {model} and {others}.",
            model=model,
            others=others["cannot tell"],
        ),
    }
    found = {outcome: sentence for outcome, sentence in sentences.items() if others[outcome]}
    return {"caught": worst_caught(results)} | found if results.classes and found else found


def worst_caught(results: TargetResults) -> Note:
    """How many test cases of the worst class the main model caught, on average over the seeds."""
    hits, name = caught(results.errors[results.main]), results.labels.name(results.worst_class)
    if hits.empty:
        return Note("No test row is of the class {name}, so it is untested.", name=name)
    said = {"model": results.main, "caught": round(hits.sum()), "count": len(hits), "name": name}
    if results.run.info["data"]["ordered"]:
        return Note("{model} caught {caught} of {count} cases of the worst class, {name}.", **said)
    return Note("{model} caught {caught} of {count} cases of the rarest class, {name}.", **said)


def difference_cells(found: Comparison, classes: bool, gain: bool = False) -> list[Text]:
    """Cells for the difference, its interval and the verdict. A `gain` is positive if good."""
    scale = -100 if classes else -1 if gain else 1
    centre, ends = scale * found.difference, sorted(scale * end for end in found.interval)
    like = 10 if classes else max(abs(centre), found.ours / 10, found.theirs / 10)
    interval: Text = Note("too few rows")
    if math.isfinite(width := ends[1] - ends[0]):
        texts = (_bound(end, max(like, width / 2), found.outcome) for end in ends)
        interval = f"[{', '.join(texts)}]"
    return [number(centre, like=like, sign="+"), interval, OUTCOMES[found.outcome]]


def _bound(value: float, like: float, outcome: str) -> str:
    """Format one end of an interval. If the interval excludes zero, it never rounds to zero."""
    text = number(value, like=like, sign="+")
    return text if float(text) or outcome == "cannot tell" else number(value, 1, sign="+")


def method_notes(comparisons: list[tuple[str, Comparison]], design: Design) -> list[Note]:
    """What the comparisons rest on, and what it would take to settle the open ones."""
    if not comparisons:
        return []
    rows = max(found.rows for _, found in comparisons)
    notes = [Note(METHODS.get(design, METHODS["fixed"]).template, count=rows)]
    if partial := [name for name, found in comparisons if found.partial]:
        notes.append(
            Note("Compared only where both have predictions: {models}.", models=listing(partial))
        )
    if any(found.outcome == "mixed" for _, found in comparisons):
        notes.append(Note("Mixed: the more accurate model catches fewer of the worst class."))
    undecided = [(name, found) for name, found in comparisons if found.outcome == "cannot tell"]
    undecided = [(name, found) for name, found in undecided if math.isfinite(found.interval[0])]
    near = [name for name, found in undecided if found.more_rows > MOST_GROWTH * found.rows]
    notes += [
        Note(
            "About {rows} more test rows would be needed to tell it from {other}.",
            rows=f"{float(f'{found.more_rows:.2g}'):,.0f}",
            other=name,
        )
        for name, found in undecided
        if name not in near
    ]
    if near:
        notes.append(
            Note(
                "Even {times} times as many test rows would not tell it from {models}.",
                times=MOST_GROWTH,
                models=listing(near),
            )
        )
    return notes


def bonferroni_note(family: int) -> Note:
    return Note(
        "The intervals are widened for {count} comparisons (Bonferroni), except those against "
        "the simple models.",
        count=family,
    )
