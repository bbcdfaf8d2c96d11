"""What reports call a run's columns and classes: the config's `labels`, over the catalog's."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Self

from geoml.config.load import stored_setting
from geoml.config.schema import label_settings
from geoml.data import catalog
from geoml.data.dataset import Layout
from geoml.messages import LANGUAGES, InputError, Note
from geoml.reading.names import squeezed
from geoml.reading.units import split_unit
from geoml.report.formatting import Label, Text, with_unit
from geoml.report.language import MODELS
from geoml.store.results import Run
from geoml.store.updates import load_model

# A file with a column for each point has no name for its readings, so geoml gives them one.
OWN = {"reading": {"zh": "读数"}}
# geoml joins the user's names: "Reading: strut", "Ground=clay", and "IN3 @ 12.5" for a depth.
_JOINT = re.compile("(: |=| @ )")


@dataclass(frozen=True)
class Labels:
    """Each method returns a text, which a `speaker` then says in the reader's language."""

    units: Mapping[str, str] = field(default_factory=dict)  # by column
    names: Mapping[str, dict[str, str]] = field(default_factory=dict)  # by heading, then language

    @classmethod
    def of(cls, run: Path, units: Mapping[str, str]) -> Self:
        """The labels as the run's config.yaml has them now, since the user may edit them there."""
        if not (run / "config.yaml").is_file():
            return cls(units)
        source = stored_setting(run, "dataset", lambda block: block and block.get("name"))
        published = catalog.entry(source).labels if source and source in catalog.names() else {}
        names: dict[str, dict[str, str]] = {}
        for given in (
            OWN,
            label_settings(published),
            stored_setting(run, "labels", label_settings),
        ):
            for heading, own in given.items():
                names.setdefault(squeezed(heading), {}).update(own)
        return cls(units, names)

    def name(self, heading: str) -> Text:
        """What to call a column, a class or a category, without adding a unit."""
        return self._label(heading, None)

    def column(self, heading: str) -> Text:
        """What to call a column, with its unit: "Settlement (mm)"."""
        return self._label(heading, self.units.get(heading))

    def within(self, note: Note) -> Note:
        """The same note, with labels for its subject and its values `target` and `column`."""
        columns = {
            k: self.name(str(v)) for k, v in note.values.items() if k in ("target", "column")
        }
        subject = self.name(str(note.subject)) if self.has(str(note.subject)) else note.subject
        return Note(note.template, **note.values | columns).about(subject)

    def has(self, heading: str) -> bool:
        return bool(self._own(heading))

    def _own(self, heading: str) -> dict[str, str]:
        """A heading's labels by language. One that geoml joined is labelled part by part."""
        bare = split_unit(heading)[0]
        if own := self.names.get(squeezed(heading)) or self.names.get(squeezed(bare)):
            return own
        parts = [(part, self.names.get(squeezed(part), {})) for part in _JOINT.split(bare, 1)]
        languages = {lang for _, own in parts for lang in own}
        return {lang: "".join(own.get(lang, part) for part, own in parts) for lang in languages}

    def _label(self, heading: str, unit: str | None) -> Text:
        own, plain = self._own(heading), with_unit(heading, {heading: unit or ""})
        if not own and heading not in MODELS:  # a landform called "ridge" is not that model
            return plain
        suffix = f" ({unit})" if unit else ""
        return Label({lang: own[lang] + suffix if lang in own else plain for lang in LANGUAGES})


def mistyped_labels(run: Run, layout: Layout | None = None) -> list[Note]:
    """A note for each key of the config's `labels` that names nothing in the run."""
    if not (run.path / "config.yaml").is_file():
        return []
    data, keys = run.info["data"], list(stored_setting(run.path, "labels", label_settings))
    names = [column["name"] for column in data["columns"]]
    names += [model["label"] for model in run.info["models"]]

    def unknown() -> list[str]:
        bare = [*names, *(split_unit(name)[0] for name in names)]
        known = {squeezed(part) for name in bare for part in (name, *_JOINT.split(name, 1))}
        return [key for key in keys if squeezed(key) not in known]

    with suppress(InputError):  # without its model, a run's categories are not known
        if unknown():  # the model is slow to load, so it is asked last
            layout = layout or load_model(run.path).layout
            names += chain(layout.columns, layout.targets, *layout.labels.values())
            names += chain(*((name, own.kind) for _, name, own in layout.each_instrument()))
            names += chain(*data["classes"].values())
        return [
            Note("The label for '{key}' is not used: nothing in this run has that name.", key=key)
            for key in unknown()
        ]
    return []
