"""A small study. By hand: Sxy = 7 and Sxx = 5, so b = 1.4, a = 0.5, SSE = 0.2, R² = .98."""

from pathlib import Path

ROWS = "x,y,g,w\n1,2,a,1\n2,3,b,2\n3,5,a,1\n4,6,b,3\n"
MODEL = 'format = 2\ndata = "rows.csv"\nformula = "y ~ x"\n'


def study(folder: Path, text: str = MODEL) -> Path:
    folder.mkdir(exist_ok=True)
    (folder / "rows.csv").write_text(ROWS)
    (folder / "study.toml").write_text(text, encoding="utf-8")
    return folder / "study.toml"


def claims(folder: Path, lines: str, model: str = MODEL) -> Path:
    return study(folder, f'{model}[[claims]]\nsource = "Table 1"\n{lines}\n')
