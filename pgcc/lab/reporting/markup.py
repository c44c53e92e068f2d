"""Tables as Markdown, LaTeX and CSV. Names that users chose stay plain text in each."""

import re
from collections.abc import Iterable

import pandas as pd

from pgcc.io.csv_table import no_formula
from pgcc.lab.reporting.tables import Table
from pgcc.lab.reporting.text import Section

_LATEX = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
    **{char: "\\" + char for char in "&%$#_{}"},
}


def _one_line(text: str) -> str:
    return " ".join(text.split())


def plain_markdown(text: str) -> str:
    return re.sub(r"[\\`*\[\]<>|&~$#]|\b_|_\b", r"\\\g<0>", _one_line(text))


def markdown_table(table: Table) -> str:
    rows = [table.header, ["---"] * len(table.header), *table.rows]
    return "\n".join("| " + " | ".join(map(plain_markdown, row)) + " |" for row in rows)


def markdown(opening: list[str], sections: list[Section], tables: list[Table]) -> str:
    def item(name: str, text: str) -> str:
        return "- " + (f"**{plain_markdown(name)}**: " if name else "") + plain_markdown(text)

    parts = [plain_markdown(line) for line in opening]
    for section in sections:
        if section.items:
            items = "\n".join(item(*each) for each in section.items)
            parts += [f"## {plain_markdown(section.title)}", items]
    for table in tables:
        parts += [f"## {plain_markdown(table.title)}", markdown_table(table)]
    return "\n\n".join(parts) + "\n"


def latex(origin: str, tables: list[Table]) -> str:
    def plain(text: str) -> str:
        return _one_line(text).translate(str.maketrans(_LATEX))

    def line(cells: Iterable[str]) -> str:
        return " & ".join(map(plain, cells)) + r" \\"

    lines = [r"% Needs \usepackage{booktabs,graphicx}."]
    for table in tables:
        lines += [
            r"\begin{table*}[tp]",
            rf"\caption{{{plain(table.title)}. {plain(origin)}}}",
            r"\resizebox{\textwidth}{!}{%",
            rf"\begin{{tabular}}{{l{'r' * (len(table.header) - 1)}}}",
            r"\toprule",
            line(table.header),
            r"\midrule",
            *map(line, table.rows),
            r"\bottomrule",
            r"\end{tabular}}",
            r"\end{table*}",
        ]
    return "\n".join(lines) + "\n"


def csv(table: pd.DataFrame) -> str:
    return table.map(no_formula).to_csv(index=False, float_format="%.6g", lineterminator="\n")
