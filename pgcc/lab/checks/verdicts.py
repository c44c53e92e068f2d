"""Running checks, and their verdicts as JUnit XML."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from pgcc.errors import InputError


@dataclass(frozen=True)
class Check:
    file: Path
    subject: str
    run: Callable[[], None]

    def fault(self) -> str | None:
        try:
            self.run()
        except InputError as error:
            return f"{self.file}: {error}"
        except Exception as error:  # a damaged file can fail in any way, and the others still count
            return f"{self.file}: missing or malformed: {type(error).__name__}: {error}"
        return None


def junit(verdicts: Sequence[tuple[Check, str | None]]) -> str:
    """``verdicts`` has each check with its fault."""
    failures = sum(fault is not None for _, fault in verdicts)
    suite = ElementTree.Element(
        "testsuite", name="validate", tests=str(len(verdicts)), failures=str(failures)
    )
    for check, fault in verdicts:
        case = ElementTree.SubElement(
            suite, "testcase", classname=check.file.as_posix(), name=check.subject
        )
        if fault:
            ElementTree.SubElement(case, "failure", message="".join(filter(str.isprintable, fault)))
    return ElementTree.tostring(suite, "unicode", xml_declaration=True) + "\n"
