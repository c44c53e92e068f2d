"""Tables as Markdown, LaTeX and CSV. Names that users chose stay plain text in each."""

import re
from collections.abc import Iterable

import pandas as pd

from pgcc.io.csv_table import no_formula
from pgcc.lab.reporting.tables import Table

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


def markdown(notes: list[str], tables: list[Table]) -> str:
    def plain(text: str) -> str:
        return re.sub(r"[\\`*\[\]<>|&~$#]|\b_|_\b", r"\\\g<0>", _one_line(text))

    def line(cells: Iterable[str]) -> str:
        return "| " + " | ".join(map(plain, cells)) + " |"

    parts = [plain(note) for note in notes]
    for table in tables:
        rows = [table.header, ["---"] * len(table.header), *table.rows]
        parts += [f"## {plain(table.title)}", "\n".join(map(line, rows))]
    return "\n\n".join(parts) + "\n"


def latex(notes: list[str], tables: list[Table]) -> str:
    def plain(text: str) -> str:
        return _one_line(text).translate(str.maketrans(_LATEX))

    def line(cells: Iterable[str]) -> str:
        return " & ".join(map(plain, cells)) + r" \\"

    lines = [r"% Needs \usepackage{booktabs,graphicx}."]
    for table in tables:
        lines += [
            r"\begin{table*}[tp]",
            rf"\caption{{{plain(table.title)}. {plain(notes[0])}}}",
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
