"""Tables as Markdown and LaTeX, to paste into a paper."""

import re
import unicodedata
from collections.abc import Iterable

from geoml.report.formatting import Table, Text
from geoml.report.language import Say

_GREEK = "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"  # the letters that LaTeX has a name for


def _greek(letter: str) -> str:
    name = unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")
    return rf"$\{name.capitalize() if letter.isupper() else name}$"


_SIGNS = str.maketrans(
    {
        **{character: "\\" + character for character in "&%$#_{}"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "±": r"$\pm$",
        **{letter: _greek(letter) for letter in _GREEK},
        # At the start of a row, these would be read as part of the \\ before it.
        "[": "{[}",
        "*": "{*}",
        "−": "$-$",
        "–": "--",
        "∞": r"$\infty$",
        "≤": r"$\le$",
        "≥": r"$\ge$",
        "⁴": r"\textsuperscript{4}",
        "²": r"\textsuperscript{2}",
        "³": r"\textsuperscript{3}",
        '"': r"\textquotedbl{}",
        "`": r"\textasciigrave{}",
    }
)


def escape(text: str) -> str:
    return text.translate(_SIGNS)


def row(cells: Iterable[str]) -> str:
    return " & ".join(map(escape, cells)) + r" \\"


def markdown(table: Table, say: Say) -> str:
    def literal(text: Text) -> str:
        return re.sub(r"([\\`*_\[\]<>|$&~#])", r"\\\1", say(text))

    def line(cells: Iterable[Text]) -> str:
        return "| " + " | ".join(map(literal, cells)) + " |"

    rule = "|" + ":--|" * table.names + "--:|" * (len(table.header) - table.names)
    body = [line(table.header), rule, *map(line, table.rows)]
    remarks = [f"- {literal(remark)}" for remark in table.remarks]
    return "\n".join([f"### {literal(table.title)}", "", *body, "", *remarks, ""])


def latex(table: Table, say: Say) -> str:
    """A table that needs no package beyond LaTeX itself."""

    header, *rows = (row(map(say, cells)) for cells in (table.header, *table.rows))
    alignment = "l" * table.names + "r" * (len(table.header) - table.names)
    return "\n".join(
        [
            r"\begin{table}",
            r"\centering\small",
            rf"\caption{{{escape(say(table.title))}}}",
            rf"\begin{{tabular}}{{{alignment}}}",
            *(r"\hline", header, r"\hline", *rows, r"\hline"),
            r"\end{tabular}",
            *(rf"\par{{\footnotesize {escape(say(remark))}}}" for remark in table.remarks),
            "\\end{table}\n",
        ]
    )
