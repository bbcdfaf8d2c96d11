"""The paper for LaTeX: its tables in booktabs' style, and a document that holds everything."""

import re
from itertools import starmap

from geoml.messages import Note
from geoml.report.markdown_latex import escape, row
from geoml.report.paper.contents import PAGE_CHARACTERS, PAGE_MM, Paper, PrintedTable
from geoml.report.paper.references import Equation, cited, pieces

MOST_FLOATING = 35  # rows; a longer table runs over pages


def tables(paper: Paper) -> str:
    needs = "% Needs \\usepackage{array,booktabs,longtable}\n"
    return "\n".join([needs, *(_table(t, k) for k, t in enumerate(paper.tables, 1))])


def document(paper: Paper) -> str:
    """The whole paper. It includes tables.tex, references.bib and the figures' PDF files."""

    def heading(title: Note) -> str:
        return rf"\section*{{{escape(paper.say(title))}}}"

    lines = [heading(Note("Methods"))]
    for text in paper.methods:
        if isinstance(text, Equation):
            lines.append(rf"\begin{{equation}}{text}\end{{equation}}")
        else:
            lines += ["", "".join(starmap(_piece, pieces(text)))]
    if paper.cautions:
        items = (rf"\item {escape(text)}" for text in paper.cautions)
        lines += [
            heading(Note("Notes for the author")),
            r"\begin{itemize}",
            *items,
            r"\end{itemize}",
        ]
    lines += [r"\input{tables}", r"\clearpage"]
    for figure in paper.figures:
        size = rf"width={min(figure.millimetres, PAGE_MM):.0f}mm,height=0.9\textheight"
        lines += [
            r"\begin{figure}[!htbp]\centering",
            rf"\includegraphics[{size},keepaspectratio]{{figures/{figure.stem}.pdf}}",
            _caption(figure.caption, "Fig.", r"\thefigure", figure.english),
            r"\end{figure}",
        ]
    if cited(paper.methods):
        style = "gbt7714-numerical" if paper.lang == "zh" else "unsrt"
        lines += [r"\clearpage", rf"\bibliographystyle{{{style}}}", r"\bibliography{references}"]
    return "\n".join([*_preamble(paper, "".join(lines)), *lines, "\\end{document}\n"])


def _piece(kind: str, piece: str) -> str:
    if kind == "symbol":
        return f"${escape(piece[0]).strip('$')}{piece[1:]}$"
    return rf"~\cite{{{piece}}}" if kind == "citation" else escape(piece)


def _caption(caption: str, kind: str, counter: str, english: str) -> str:
    second = rf"\protect\newline {kind}~{counter}\quad {escape(english)}" if english else ""
    return rf"\caption{{{escape(caption)}{second}}}"


def _preamble(paper: Paper, body: str) -> list[str]:
    lines = ["% Compile with xelatex, bibtex, and xelatex twice more.", r"\documentclass{article}"]
    if paper.lang == "zh":
        lines.append(r"\usepackage{ctex,gbt7714}")
    elif re.search("[\u3000-\u9fff\uff00-\uffef]", body + tables(paper)):  # in the user's names
        lines.append(r"\usepackage[scheme=plain]{ctex}")
    return [
        *lines,
        rf"\usepackage[a4paper,textwidth={PAGE_MM}mm,vmargin=25mm]{{geometry}}",
        r"\usepackage{amsmath,array,booktabs,caption,graphicx,longtable}",
        r"\extrafloats{500}\setlength{\belowcaptionskip}{4pt}",
        r"\begin{document}",
    ]


def _table(table: PrintedTable, number: int) -> str:
    caption = _caption(table.caption, "Table", r"\thetable", table.english)
    caption += rf"\label{{tab:{number}}}"
    head, body = [r"\toprule", row(table.header), r"\midrule"], map(row, table.rows)
    remarks = rf"\par\smallskip{{\footnotesize\raggedright {escape(' '.join(table.remarks))}\par}}"
    size = r"\small" if table.type_scale() == 1 else r"\scriptsize"
    if len(table.rows) > MOST_FLOATING:
        start = [rf"{{{size}\begin{{longtable}}{{{_columns(table)}}}", caption + r"\\", *head]
        start += [r"\endfirsthead", *head, r"\endhead"]
        return "\n".join([*start, *body, r"\bottomrule", r"\end{longtable}}", remarks, ""])
    start = [r"\begin{table}[!htbp]\centering" + size, caption]
    start += [rf"\begin{{tabular}}{{{_columns(table)}}}", *head]
    return "\n".join([*start, *body, r"\bottomrule", r"\end{tabular}", remarks, "\\end{table}\n"])


def _columns(table: PrintedTable) -> str:
    if sum(table.widths()) <= PAGE_CHARACTERS:
        return "l" * table.names + "r" * (len(table.header) - table.names)
    sides = [r"\raggedright"] * table.names + [r"\raggedleft"] * len(table.header)
    return "".join(
        rf">{{{side}\arraybackslash}}p{{\dimexpr{share - 0.0005:.3f}\linewidth-2\tabcolsep}}"
        for side, share in zip(sides, table.shares(), strict=False)
    )
