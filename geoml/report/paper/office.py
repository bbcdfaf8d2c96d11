"""The paper as a Word file and its tables as an Excel workbook, both with three-line tables."""

import re
from io import BytesIO
from itertools import count
from typing import Any
from xml.sax.saxutils import escape

from docx import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH as Align
from docx.enum.text import WD_TAB_ALIGNMENT as Tab
from docx.oxml import OxmlElement, parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Mm, Pt, RGBColor
from latex2mathml.converter import convert
from lxml import etree
from xlsxwriter import Workbook

from geoml.messages import Note
from geoml.report.figures.saving import Picture
from geoml.report.formatting import spreadsheet_number
from geoml.report.paper.contents import PAGE_MM, Paper, PrintedTable
from geoml.report.paper.references import Equation, citation, cited, pieces, reference_list

A4 = 210, 297
TALLEST_PICTURE = 225  # mm, which leaves room for its caption
LATIN, CHINESE = "Times New Roman", "宋体"
THICK, THIN = 12, 6  # rules, in eighths of a point
MOST_KEPT_TOGETHER = 40  # rows; a longer table may break across pages
# For each style: its size, and the space before and after it, in points.
STYLES = {
    "Normal": (10.5, 0, 6),
    "Heading 1": (13, 14, 6),
    "Heading 2": (11.5, 12, 6),
    "Caption": (9, 12, 4),
    "Table Text": (9, 1.5, 1.5),
    "Table Note": (8, 3, 0),
    "Reference": (9, 0, 3),
}
WIDEST_COLUMN = 70  # characters
LONGEST_SHEET_NAME = 31  # characters
EXCEL_THIN, EXCEL_THICK = 1, 2  # styles of border
# Word's form of each element of MathML that our equations use. The fields are its children.
MATH = {
    "mfrac": "<m:f><m:num>{}</m:num><m:den>{}</m:den></m:f>",
    "msub": "<m:sSub><m:e>{}</m:e><m:sub>{}</m:sub></m:sSub>",
    "msup": "<m:sSup><m:e>{}</m:e><m:sup>{}</m:sup></m:sSup>",
    "msubsup": "<m:sSubSup><m:e>{}</m:e><m:sub>{}</m:sub><m:sup>{}</m:sup></m:sSubSup>",
    "msqrt": '<m:rad><m:radPr><m:degHide m:val="1"/></m:radPr><m:deg/><m:e>{}</m:e></m:rad>',
    "mover": '<m:acc><m:accPr><m:chr m:val="{1}"/></m:accPr><m:e>{0}</m:e></m:acc>',
}
SUM = (
    '<m:nary><m:naryPr><m:chr m:val="∑"/></m:naryPr><m:sub>{}</m:sub><m:sup>{}</m:sup>'
    "<m:e>{}</m:e></m:nary>"
)
ACCENTS = {"^": "\u0302", "¯": "\u0305"}


def word(paper: Paper) -> bytes:
    document, say, keys = blank((A4[0] - PAGE_MM) / 2), paper.say, cited(paper.methods)
    document.core_properties.title = paper.title[:255]
    document.add_heading(paper.title, 1)
    document.add_heading(say(Note("Methods")), 2)
    equations = count(1)
    for text in paper.methods:
        if isinstance(text, Equation):
            _add_equation(document.add_paragraph(), text, next(equations))
        else:
            _add_prose(document.add_paragraph(), text, keys, paper.lang)
    if paper.cautions:
        document.add_heading(say(Note("Notes for the author")), 2)
    for text in paper.cautions:
        document.add_paragraph(text, "List Bullet")
    document.add_heading(say(Note("Tables")), 2)
    for number, table in enumerate(paper.tables, 1):
        title = say(Note("Table {number}. {caption}", number=number, caption=table.caption))
        title += f"\nTable {number}. {table.english}" if table.english else ""
        document.add_paragraph(title, "Caption").paragraph_format.keep_with_next = True
        add_table(
            document, table, [PAGE_MM * share for share in table.shares()], table.type_scale()
        )
    if paper.figures:
        document.add_heading(say(Note("Figures")), 2)
    for number, figure in enumerate(paper.figures, 1):
        _add_picture(document, figure)
        title = say(Note("Fig. {number}. {caption}", number=number, caption=figure.caption))
        title += f"\nFig. {number}. {figure.english}" if figure.english else ""
        spacing = document.add_paragraph(title, "Caption").paragraph_format
        spacing.space_before, spacing.space_after = Pt(0), Pt(14)
    if keys:
        document.add_heading(say(Note("References")), 2)
    for reference in reference_list(keys, paper.lang):
        document.add_paragraph(reference, "Reference")
    document.save(content := BytesIO())
    return content.getvalue()


def excel(paper: Paper) -> bytes:
    """A sheet for each table. Numbers are stored as numbers, and no text can become a formula."""
    book = Workbook(content := BytesIO(), {"in_memory": True})
    for number, table in enumerate(paper.tables, 1):
        name = f"{number} " + " ".join(re.findall(r"\w+", table.caption))
        sheet = book.add_worksheet(name[:LONGEST_SHEET_NAME].strip())
        sheet.hide_gridlines(2)
        sheet.write_string(0, 0, table.caption, book.add_format({"bold": True}))
        for row, cells in enumerate([table.header, *table.rows]):
            rules = {"top": EXCEL_THICK, "bottom": EXCEL_THIN} if row == 0 else {}
            rules |= {"bottom": EXCEL_THICK} if row == len(table.rows) else {}
            for column, text in enumerate(cells):
                named = column < table.names
                style: dict[str, Any] = rules | {"align": "left" if named else "right"}
                style |= {"text_wrap": True, "valign": "top"}
                if row and not named and (found := spreadsheet_number(text)):
                    value, style["num_format"] = found
                    sheet.write_number(row + 1, column, value, book.add_format(style))
                else:
                    sheet.write_string(row + 1, column, text, book.add_format(style))
        for row, remark in enumerate(table.remarks, len(table.rows) + 2):
            sheet.write_string(row, 0, remark)
        for column, width in enumerate(table.widths()):
            sheet.set_column(column, column, min(width, WIDEST_COLUMN))
    book.close()
    return content.getvalue()


def blank(margin: float) -> Any:
    """An A4 document with our styles, and margins of so many millimetres."""
    document = Document()
    document.core_properties.author = document.core_properties.comments = ""
    page = document.sections[0]
    page.page_width, page.page_height = map(Mm, A4)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Mm(margin)
    styles: Any = document.styles
    for name, (size, before, after) in STYLES.items():
        style = styles[name] if name in styles else styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        style.font.size, style.font.color.rgb = Pt(size), RGBColor(0, 0, 0)
        style.font.bold = name.startswith("Heading")
        fonts = style.element.get_or_add_rPr().get_or_add_rFonts()
        fonts.attrib.clear()  # the template's theme fonts would win over ours
        fonts.attrib.update(_qualified(ascii=LATIN, hAnsi=LATIN, cs=LATIN, eastAsia=CHINESE))
        spacing = style.paragraph_format
        spacing.space_before, spacing.space_after = Pt(before), Pt(after)
        spacing.line_spacing = 1.15 if name == "Normal" else 1
    styles["Caption"].paragraph_format.keep_together = True
    return document


def _add_prose(paragraph: Any, text: str, keys: list[str], lang: str) -> None:
    for kind, piece in pieces(text):
        if kind == "symbol":
            paragraph.add_run(piece[0]).italic = True
            paragraph.add_run(piece[2:]).font.subscript = True
        elif kind == "citation":
            paragraph.add_run(citation(piece, keys, lang)).font.superscript = lang == "zh"
        else:
            paragraph.add_run(piece)


def _add_equation(paragraph: Any, latex: str, number: int) -> None:
    """An equation that Word can edit, in the middle of the line, with its number on the right."""
    paragraph.paragraph_format.tab_stops.add_tab_stop(Mm(PAGE_MM / 2), Tab.CENTER)
    paragraph.paragraph_format.tab_stops.add_tab_stop(Mm(PAGE_MM), Tab.RIGHT)
    paragraph.add_run("\t")
    math = _as_word_math(etree.fromstring(convert(latex)))
    paragraph._p.append(parse_xml(f"<m:oMath {nsdecls('m')}>{math}</m:oMath>"))
    paragraph.add_run(f"\t({number})")


def _as_word_math(node: Any) -> str:
    """Turn MathML into Word's own markup. A sum takes the rest of its group as its term."""
    tag, parts = etree.QName(node).localname, list(map(_as_word_math, node))
    if not parts:
        text = "\u2003" if node.get("width") == "1em" else node.text or "\u2009"
        is_plain = len(text) > 1 or tag in ("mtext", "mspace") or text in "|‖′"
        style = "<m:rPr><m:nor/></m:rPr>" if is_plain else ""
        return f'<m:r>{style}<m:t xml:space="preserve">{escape(text)}</m:t></m:r>'
    if tag == "mover":
        parts[1] = ACCENTS[node[1].text]
    if len(node[0]) == 3 and node[0][0].text == "∑":
        return SUM.format(*map(_as_word_math, node[0][1:]), "".join(parts[1:]))
    return MATH[tag].format(*parts) if tag in MATH else "".join(parts)


def add_table(
    document: Any, table: PrintedTable, millimetres: list[float], scale: float = 1
) -> Any:
    """Add a three-line table with these columns' widths, and return it. `scale` sizes its type."""
    lines = [table.header, *table.rows]
    grid = document.add_table(len(lines), len(table.header))
    grid.autofit = False
    widths = list(map(Mm, millimetres))
    for column, width in zip(grid.columns, widths, strict=True):
        column.width = width
    rules = _borders("tblBorders", top=THICK, bottom=THICK)
    grid._tbl.tblPr.find(qn("w:tblLayout")).addprevious(rules)  # Word insists on the order
    style = document.styles["Table Text"].style_id
    size = Pt(int(2 * scale * STYLES["Table Text"][0]) / 2) if scale < 1 else None
    for place, (row, texts) in enumerate(zip(grid.rows, lines, strict=True)):
        for flag in ("cantSplit", "tblHeader") if place == 0 else ("cantSplit",):
            row._tr.get_or_add_trPr().append(element(flag))
        leads_on = place < len(table.rows) or bool(table.remarks)
        for position, (cell, text) in enumerate(zip(row.cells, texts, strict=True)):
            cell.width = widths[position]
            paragraph = cell.paragraphs[0]
            paragraph._p.style = style  # by its id: a look-up by name is slow
            paragraph.add_run(text).font.size = size
            paragraph.alignment = Align.LEFT if position < table.names else Align.RIGHT
            keep = place == 0 or (leads_on and len(lines) <= MOST_KEPT_TOGETHER)
            paragraph.paragraph_format.keep_with_next = keep
            if place == 0:
                cell._tc.get_or_add_tcPr().append(_borders("tcBorders", bottom=THIN))
    if table.remarks:
        document.add_paragraph(" ".join(table.remarks), "Table Note")
    return grid


def _add_picture(document: Any, figure: Picture) -> None:
    paragraph = document.add_paragraph()
    paragraph.alignment, paragraph.paragraph_format.keep_with_next = Align.CENTER, True
    width = Mm(min(figure.millimetres, PAGE_MM))
    picture = paragraph.add_run().add_picture(BytesIO(figure.files["png"]), width=width)
    if (excess := picture.height / Mm(TALLEST_PICTURE)) > 1:
        picture.width, picture.height = int(width / excess), Mm(TALLEST_PICTURE)


def _borders(tag: str, **sides: int) -> Any:
    borders = element(tag)
    for side, weight in sides.items():
        borders.append(element(side, val="single", sz=str(weight), space="0", color="000000"))
    return borders


def element(tag: str, **attributes: str) -> Any:
    """A piece of Word's XML that python-docx does not offer."""
    return OxmlElement(f"w:{tag}", _qualified(**attributes))


def _qualified(**attributes: str) -> dict[str, str]:
    return {qn(f"w:{name}"): value for name, value in attributes.items()}
