"""Messages in the page's own terms.

The other layers speak of flags. Here a flag becomes a piece that bears its control's label and
leads to it, and a flag with a value becomes one that also sets that value.
"""

import re
import shlex
from collections.abc import Mapping
from typing import Any, TypeAlias

from twicefit.formulas.common.errors import InputError
from twicefit.formulas.common.keywords import configured
from twicefit.formulas.common.questions import Question
from twicefit.formulas.language.declarations import ScaleDeclaration
from twicefit.options import Options, split_pairs

from .controls import described_controls

Piece: TypeAlias = str | dict[str, Any]

_MENTION = re.compile(
    r"""'(?P<key>[a-z_]+)'(?=[ ](?:must|cannot)[ ]be)
    |'(?P<errors>cr[12]|hc[0-3]|hac)'
    |(?<!\w)(?:'[^'\n]*'|"[^"\n]*"|“[^”\n]*”)  # The user's own words stay as they are.
    |(?<![\w-])--(?P<flag>[a-z][a-z-]*)""",
    re.VERBOSE,
)
_NEXT_WORD = re.compile(r" ('[^']*'|[^\s,;]*[^\s,;.)])")
_PATTERN_TO_TYPE = re.compile(r"'?(NAME|COL)\b")
_REWORDED = (
    (re.compile(r"\bDrop (?=--)"), "Clear "),
    (re.compile(r"(?:a (--[a-z-]+) of its own|its own (--[a-z-]+))"), r"its own line under \1\2"),
)
_NAMED_SEPARATORS = ("tab", "space")


def mistake(message: str, model: str | None = None) -> dict[str, Any]:
    """Return the event that explains a refusal. Indented lines mark a spot in a formula."""
    text, _, excerpt = message.partition("\n  ")
    excerpt = excerpt.replace("\n  ", "\n")
    return {"event": "mistake", "pieces": pieces(text), "excerpt": excerpt, "model": model}


def asked(question: Question) -> dict[str, Any]:
    choices = [{"meaning": c.meaning, "options": page_options(c.options)} for c in question.choices]
    return {"text": question.text, "choices": choices}


def pieces(text: str) -> list[Piece]:
    """
    >>> pieces("Give --rows 12, not '--rows'.")[1:]
    [{'text': 'Rows to read: 12', 'control': 'rows', 'options': {'rows': 12}}, ", not '--rows'."]
    """
    for typed, shown in _REWORDED:
        text = typed.sub(shown, text)
    found: list[Piece] = []
    controls, position = described_controls(), 0
    for mention in _MENTION.finditer(text):
        if errors := mention["errors"]:
            found += [text[position : mention.start()], controls["se"]["choices"][errors]]
            position = mention.end()
        name = (mention["key"] or mention["flag"] or "").replace("-", "_")
        if name not in controls or mention.start() < position:
            continue
        found.append(text[position : mention.start()])
        word = _NEXT_WORD.match(text, mention.end()) if mention["flag"] else None
        setting = word and _is_value(name, word[1]) and remedy(mention[0] + word[0])
        found.append(setting or {"text": controls[name]["label"], "control": name})
        is_used_up = word and (setting or _PATTERN_TO_TYPE.match(word[1]))
        position = word.end() if word and is_used_up else mention.end()
    return [*found, text[position:]]


def remedy(flags: str) -> dict[str, Any] | None:
    """Return the piece for options as they would be typed, or None if they are no options.

    >>> remedy("--sort 'day of year' --ordered")["text"]
    'Order rows by: day of year; Rows are in time order'
    """
    controls, texts, options = described_controls(), [], dict[str, Any]()
    try:
        words = shlex.split(flags)
        while words:
            flag, _, value = words.pop(0).partition("=")
            control = controls[flag.removeprefix("--").replace("-", "_")]
            name, kind = control["name"], control["kind"]
            if not value and words and not words[0].startswith("--"):
                value = words.pop(0)
            shown = control["choices"].get(value, value)
            texts.append((name, f"{control['label']}: {shown}" if value else control["label"]))
            if kind == "switch":
                options[name] = True
            elif value and kind == "list":
                options.setdefault(name, []).append(value)
            elif value:
                options[name] = _PARSERS.get(kind, str)(value)
        piece = {"text": "; ".join(text for _, text in texts), "control": texts[0][0]}
        return piece | {"options": page_options(options)} if options else piece
    except (KeyError, ValueError, InputError):
        return None


def page_options(keywords: Mapping[str, Any]) -> dict[str, Any]:
    """Return keywords of `fit` in the one form, among those allowed, that the page edits."""
    options = configured(Options, keywords)
    found = {name: getattr(options, name) for name in keywords}
    if "scale" in found:
        declared = {name: ScaleDeclaration.of(name, text) for name, text in options.scale.items()}
        found["scale"] = {
            name: {key: value for key, value in vars(scale).items() if value}
            for name, scale in declared.items()
        }
    return found


_PARSERS: dict[str, Any] = {"whole": int, "number": float, "pairs": lambda v: split_pairs([v])}


def _is_value(name: str, word: str) -> bool:
    """Tell a flag's value from the next word of the sentence."""
    control = described_controls()[name]
    if control["kind"] in ("whole", "number"):
        return bool(re.fullmatch(r"[\d.]+", word))
    if name == "delimiter":
        return word in _NAMED_SEPARATORS
    return word in control["choices"]
