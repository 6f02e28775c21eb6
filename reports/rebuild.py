"""Write every report in this folder again: python reports/rebuild.py"""

import sys
from pathlib import Path

import pypdfium2
from PIL import Image, ImageOps

import twicefit

HERE = Path(__file__).parent
PICTURED_PAGES = (1, 3, 9)


def picture(sample: Path, target: Path) -> None:
    """Set some pages of the sample side by side, for the README."""
    document = pypdfium2.PdfDocument(sample)
    pages = [document[number - 1].render(scale=1.2).to_pil() for number in PICTURED_PAGES]
    pages = [ImageOps.crop(page, 56) for page in pages]
    pages = [ImageOps.expand(ImageOps.expand(page, 1, "silver"), 6, "white") for page in pages]
    width, height = pages[0].size
    strip = Image.new("RGB", (width * len(pages), height))
    for position, page in enumerate(pages):
        strip.paste(page, (position * width, 0))
    strip.quantize(method=Image.Quantize.FASTOCTREE).save(target, optimize=True)


def main() -> int:
    for path in sorted(HERE.glob("*/*.toml")):
        study = twicefit.run(path)
        study.report()
        if path.name == "penguins.toml":
            study.report(path.with_name("sample.pdf"), replace=True)
            picture(path.with_name("sample.pdf"), HERE.parent / "docs" / "report.png")
        print(f"Wrote the reports of {path.relative_to(HERE)}")
    for text in sorted(HERE.glob("textbooks/*/")):
        twicefit.check(text).report(text / "report.html", text / "report.pdf")
        print(f"Wrote the reports of {text.relative_to(HERE)}")
    checks = twicefit.check(HERE)
    print(f"\n{checks!r}")
    return 0 if checks.passed else 1


if __name__ == "__main__":
    sys.exit(main())
