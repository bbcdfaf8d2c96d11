"""The `dataset:` block of a config."""

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, field_validator, model_validator

from geoml.arrays import Task


def _as_list(value: Any) -> Any:
    items = value if isinstance(value, list | tuple) else [] if value is None else [value]
    return tuple(str(item) if isinstance(item, int | float) else item for item in items)


Names = Annotated[tuple[str, ...], BeforeValidator(_as_list)]
DecimalMark = Literal["point", "comma"]
Header = tuple[int, ...] | Literal["none"]


class DatasetSettings(BaseModel):
    """Which file to read, how to read it, and what each column is for."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str | None = Field(None, description="A data set from the catalog")
    path: str | None = Field(None, description="A file; a pattern with * gives one point a file")
    sheet: str | None = Field(None, description="Default: the sheet with the named columns")
    target: Names = Field((), description="The column, or columns, to predict")
    inputs: Names | None = Field(None, description="Default: every column without another role")
    ignore: Names = Field((), description="Columns that are not inputs")
    categories: Names = Field((), description="Columns of labels, though they look like numbers")
    task: Task | None = Field(None, description="Default: classification for a target of text")
    classes: Names = Field((), description="The classes, from least to most severe")
    time: str | None = Field(None, description="The column of dates or elapsed days")
    date_format: str | None = Field(None, description="How dates are written, as in '%d/%m/%Y'")
    point: str | None = Field(None, description="The column that names the point, or `sheet`")
    group: Names = Field((), description="Rows that agree in these stay on one side of a split")
    missing: Literal["fill", "drop"] = Field("fill", description="For rows with a gap in an input")
    header: Header | None = Field(None, description="The header's row numbers, or `none`")
    encoding: str | None = Field(None, description="Default: UTF-8, UTF-16, GB18030 or cp1252")
    decimal: DecimalMark | None = Field(None, description="The decimal mark, where it is unclear")
    units: dict[str, str] = Field({}, description="Units by column, where the file gives none")
    synthetic: bool = Field(False, description="The data is made up, and results must say so")

    @field_validator("path", mode="before")
    @classmethod
    def _path_as_text(cls, path: Any) -> Any:
        return str(path) if hasattr(path, "__fspath__") else path

    @field_validator("header", mode="before")
    @classmethod
    def _header_rows(cls, header: Any) -> Any:
        if header is None:
            return None
        if str(header).lower() == "none":
            return "none"
        rows = [str(row) for row in _as_list(header)]
        if not rows or not all(row.isdecimal() and int(row) > 0 for row in rows):
            raise ValueError("give row numbers that count from 1, such as 3 or [3, 4], or none")
        return sorted({int(row) for row in rows})

    @field_validator("decimal", mode="before")
    @classmethod
    def _mark_by_name(cls, mark: Any) -> Any:
        return {".": "point", ",": "comma"}.get(str(mark), mark)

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
        return self
