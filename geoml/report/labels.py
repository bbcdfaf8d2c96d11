"""What reports call a run's columns and classes: the config's `labels`, over the catalog's."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from geoml.config.load import stored_setting
from geoml.config.schema import label_settings
from geoml.data import catalog
from geoml.messages import LANGUAGES, Note
from geoml.reading.names import squeezed
from geoml.reading.units import split_unit
from geoml.report.formatting import Label, Text, with_unit
from geoml.report.language import OWN_MODELS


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
        for given in (label_settings(published), stored_setting(run, "labels", label_settings)):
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
        subject = self.name(str(note.subject)) if note.subject not in OWN_MODELS else note.subject
        return Note(note.template, **note.values | columns).about(subject)

    def _label(self, heading: str, unit: str | None) -> Text:
        own = self.names.get(squeezed(heading)) or self.names.get(
            squeezed(split_unit(heading)[0]), {}
        )
        plain = with_unit(heading, {heading: unit or ""})
        if not own and heading not in OWN_MODELS:  # a landform called "ridge" is not that model
            return plain
        suffix = f" ({unit})" if unit else ""
        return Label({lang: own[lang] + suffix if lang in own else plain for lang in LANGUAGES})
