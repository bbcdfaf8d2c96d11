"""The `dataset:` block of a config."""

from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from geoml.arrays import Task
from geoml.reading.settings import Names, ReadingSettings


class DatasetSettings(ReadingSettings):
    """Which file to read, how to read it, and what each column is for."""

    name: str | None = Field(None, description="A data set from the catalog")
    path: str | None = Field(None, description="A file; with *, one point or drive a file")
    target: Names = Field((), description="The column, or columns, to predict")
    inputs: Names | None = Field(None, description="Default: every column without another role")
    ignore: Names = Field((), description="Columns that are not inputs")
    categories: Names = Field((), description="Columns of labels, though they look like numbers")
    task: Task | None = Field(None, description="Default: classification for a target of text")
    classes: Names = Field((), description="The classes, from least to most severe")
    along: str | None = Field(None, description="The column of ring numbers or chainage")
    drive: str | None = Field(None, description="The column that names the drive, or `sheet`")
    direction: Literal["rising", "falling"] | None = Field(
        None, description="How `along` runs as the machine advances. Default: as down the file"
    )
    logged: Names | None = Field(
        None, description="Targets that are averaged over a ring's rows. Default: those of a log"
    )
    id: Names = Field((), description="The column, or columns, that identify a row of a table")
    group: Names = Field((), description="Rows that agree in these stay on one side of a split")
    kind: str | None = Field(None, description="The column of each reading's kind of instrument")
    unit: str | None = Field(None, description="The column of its unit. Default: one headed Unit")
    missing: Literal["fill", "drop"] = Field("fill", description="For rows with a gap in an input")
    blank: dict[str, Literal["zero", "unknown"]] = Field(
        {}, description="What a blank cell means, by column, as in `{Rain: zero}`"
    )
    interpolated: bool | None = Field(
        None, description="Targets on straight lines were not measured. Default: where it shows"
    )
    units: dict[str, str] = Field({}, description="Units by column, where the file gives none")
    synthetic: bool = Field(False, description="The data is made up, and results must say so")

    @field_validator("path", mode="before")
    @classmethod
    def _path_as_text(cls, path: Any) -> Any:
        return str(path) if hasattr(path, "__fspath__") else path

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if not self.name and not self.path:
            raise ValueError("give the `path` of a file, or the `name` of a catalog data set")
        if not self.name and not self.target:
            raise ValueError("give the `target`: the column to predict")
        if self.classes and self.task == "regression":
            raise ValueError("`classes` needs `task: classification`; remove one of the two")
        if len(set(self.classes)) < len(self.classes):
            raise ValueError("`classes` names a class twice")
        if self.along and self.point:
            raise ValueError("`point` is for monitoring. With `along`, name the drives in `drive`")
        if self.along and (self.depth or self.kind or self.unit):
            raise ValueError("`depth`, `kind` and `unit` are for monitoring points, not `along`")
        if self.along and self.id:
            raise ValueError("`id` is for a table of cases. A ring is identified by `along`")
        return self
