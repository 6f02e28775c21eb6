"""Spell text in LaTeX, in commands that pdfLaTeX, XeLaTeX and LuaLaTeX all know."""

import re
import unicodedata

from twicefit.reporting.document.text import Words, runs

_GREEK_NAMES = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon varphi chi psi omega"
)
GREEK = dict(zip("αβγδεζηθικλμνξπρστυφχψω", _GREEK_NAMES.split(), strict=True))
_MATHS = {
    **GREEK,
    **{"Γ": "Gamma", "Δ": "Delta", "Θ": "Theta", "Λ": "Lambda", "Ξ": "Xi", "Π": "Pi"},
    **{"Σ": "Sigma", "Φ": "Phi", "Ψ": "Psi", "Ω": "Omega", "µ": "mu", "∑": "Sigma", "∆": "Delta"},
    **{"×": "times", "÷": "div", "±": "pm", "·": "cdot", "⋅": "cdot", "√": "surd", "∞": "infty"},
    **{"≤": "leq", "≥": "geq", "≠": "neq", "≈": "approx", "∼": "sim", "∈": "in", "∂": "partial"},
    **{"→": "rightarrow", "←": "leftarrow", "⋯": "cdots"},
}
_SPELLINGS = {
    **{symbol: f"$\\{name}$" for symbol, name in _MATHS.items()},
    **{symbol: f"\\{symbol}" for symbol in "#$%&_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", '"': r"\textquotedbl{}"},
    **{"'": r"\textquotesingle{}", "`": r"\textasciigrave{}", "−": "$-$", "′": "$'$"},
    **{"\xa0": "~", "\u2009": r"\,", "\u202f": r"\,", "\ufffd": "?", "\u200b": ""},
    **{"ȳ": r"\={y}", "Ȳ": r"\={Y}", "€": r"{\fontfamily{lmr}\selectfont\texteuro}"},
}
_ACCENTS = {"\u0304": "=", "\u0302": "^", "\u0303": "~"}
_COMMANDS = {
    "code": "texttt",
    "sub": "textsubscript",
    "sup": "textsuperscript",
    "italic": "textit",
    "bold": "textbf",
}
_PIECE = re.compile(
    r"(?P<word>[\u0370-\u03ff]{3,})|(?P<sup>[⁻⁺⁰¹²³⁴-⁹ⁿᵃᵇᶜᵈᵉᶠ]+)|(?P<sub>[₀-₉ᵢⱼₖₓ]+)"
    r"|(?P<base>.)(?P<accent>[\u0302-\u0304])|(?P<ligature>([-,])(?=\7))|."
)
# What pdfLaTeX cannot set: all but Latin letters in its T1 fonts and common punctuation.
FOREIGN = re.compile(r"(?:[^\x00-\u017e–—‘’‚“”„†‡•…‰™ȘșȚț]|[ĦħĸĿŀŉŦŧ])+")


def inline(words: Words) -> str:
    pieces = []
    is_unbroken = False
    for span in runs(words):
        if is_unbroken != ("nobreak" in span.styles):
            is_unbroken = not is_unbroken
            pieces.append(r"\mbox{" if is_unbroken else "}")
        markup = escaped(span.text)
        for style, command in _COMMANDS.items():
            markup = f"\\{command}{{{markup}}}" if style in span.styles else markup
        pieces.append(markup)
    markup = "".join(pieces) + ("}" if is_unbroken else "")
    # After \\ or \item, an opening bracket or star would be read as an option.
    return "{}" + markup if markup.lstrip().startswith(("[", "*")) else markup


def escaped(text: str) -> str:
    # A very long word gets places to break, or TeX would run it into the margin.
    marked = re.sub(r"[^ ]{25,}", lambda word: "\n".join(re.findall(r".{1,12}", word[0])), text)
    return _PIECE.sub(_spelled, marked).replace("\n", r"\allowbreak{}")


def _spelled(piece: re.Match[str]) -> str:
    for style in ("sup", "sub"):
        if piece[style]:
            return f"\\{_COMMANDS[style]}{{{escaped(unicodedata.normalize('NFKC', piece[0]))}}}"
    if piece["accent"]:
        base = escaped(piece["base"])
        if piece["base"] in _MATHS:
            return f"$\\{'bar' if piece['accent'] == chr(0x304) else 'hat'}{{{base[1:-1]}}}$"
        return f"\\{_ACCENTS[piece['accent']]}{{{base}}}"
    if piece["ligature"]:
        return piece[0] + r"\kern0pt{}"
    return _SPELLINGS.get(piece[0], piece[0])
