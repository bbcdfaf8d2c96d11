"""The notes of all trials, merged for the user."""

from collections import Counter, defaultdict

from geoml.experiment.plan import Plan
from geoml.experiment.trial import Results
from geoml.messages import Note

MOST_NOTES_OF_A_KIND = 5


def run_notes(plan: Plan, results: Results) -> list[Note]:
    """Each finding once, said of its model unless it holds for all of them."""
    models: dict[tuple[str, Note], dict[str, None]] = defaultdict(dict)
    for trial, outcome in results:
        for note in outcome.notes:
            models[trial.method.sample.target, note][trial.method.recipe.label] = None
    notes, kinds = list(plan.notes), Counter[tuple[str, str]]()
    for (target, note), labels in models.items():
        subjects = [*labels] if len(labels) < len(plan.recipes) else []
        subject = ", ".join(
            [*subjects, *[target] * (len(plan.methods) > 1), *filter(None, [note.subject])]
        )
        kinds[subject, note.template] += 1
        if kinds[subject, note.template] <= MOST_NOTES_OF_A_KIND:
            notes.append(note.about(subject))
    failures = [
        Note("Failed with {error}", error=outcome.error).about(str(trial))
        for trial, outcome in results
        if outcome.error
    ]
    return list(dict.fromkeys(notes)) + failures[: 4 * MOST_NOTES_OF_A_KIND]
