import sys
from pathlib import Path

from pgcc.lab.checks.verdicts import junit
from pgcc.lab.common.storage import write_text
from stages.common.running import run
from stages.params import load
from stages.validate import freshness, outputs

JUNIT = Path("validation.xml")


def main() -> None:
    params = load()
    checks = [*outputs.checks(params), *freshness.checks(params)]
    verdicts = [(check, check.fault()) for check in checks]
    write_text(JUNIT, junit(verdicts))
    faults = [fault for _, fault in verdicts if fault]
    for fault in faults:
        print(f"FAILED {fault}")
    print(f"{len(checks) - len(faults)} of {len(checks)} checks hold; see {JUNIT}")
    if faults:
        sys.exit(1)


if __name__ == "__main__":
    run(main)
