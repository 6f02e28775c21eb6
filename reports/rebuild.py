"""Write every report in this folder again: python reports/rebuild.py"""

import sys
from pathlib import Path

import twicefit

HERE = Path(__file__).parent


def main() -> int:
    for path in sorted(HERE.glob("*/*.toml")):
        study = twicefit.run(path)
        study.report()
        if path.name == "penguins.toml":
            study.report(path.with_name("sample.pdf"))
        print(f"Wrote the reports of {path.relative_to(HERE)}")
    for text in sorted(HERE.glob("textbooks/*/")):
        twicefit.check(text).report(text / "report.html", text / "report.pdf")
        print(f"Wrote the reports of {text.relative_to(HERE)}")
    checks = twicefit.check(HERE)
    print(f"\n{checks!r}")
    return 0 if checks.passed else 1


if __name__ == "__main__":
    sys.exit(main())
