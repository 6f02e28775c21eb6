"""Numbers with their units, as English wants them."""

import re
from decimal import Decimal

from .apa import MINUS
from .marks import unmarked
from .nouns import is_plural
from .prose import the

_CURRENCY = re.compile(r"(?P<sign>[A-Z]{0,2}[$€£¥₹])(?P<rest>(/| per ).+)?")
# After a slash, as in "g/1000 kcal", a number divides the unit and does not multiply it.
_MULTIPLE = re.compile(r"[^\w/×]*\d")
_THOUSANDS = re.compile(r"(?P<sign>[^\d/×x]{0,3}?)1(?P<zeros>(,?000){1,3})s?(?P<rest>[ /].+)?")
_POWERS = ("thousand", "million", "billion")
_IN_WORDS = re.compile(r"(?P<sign>[$€£¥₹]?) ?(?P<power>thousand|[mb]illion)s?( of)?(?P<rest> .+)?")
_SIGNS = {"dollars": "$", "euros": "€"}
_MONEY = {"$": "dollars", "€": "euros", "£": "pounds"}
_IRREGULAR = {"feet": "foot", "inches": "inch", "people": "person", "children": "child"}
_IRREGULAR |= {"calories": "calorie", "kilocalories": "kilocalorie", "movies": "movie"}
_IRREGULAR |= {"species": "species", "series": "series", "headaches": "headache", "lives": "life"}
_SPELLED = {"lb": "pound", "lbs": "pound", "kg": "kilogram", "g": "gram", "$": "dollar"}
_SPELLED |= {"mm": "millimeter", "cm": "centimeter", "km": "kilometer", "min": "minute"}
_SPELLED |= {"°C": "degree Celsius", "°F": "degree Fahrenheit", "°": "degree", "m": "meter"}
_SPELLED |= {"s": "second", "h": "hour", "ft": "foot", "in": "inch", "oz": "ounce", "L": "liter"}
_NOT_PLURAL = frozenset({"celsius", "siemens", "gauss", "mbps", "kbps"})


def amount(number: str, unit: str | None) -> str:
    """
    >>> amount("−0.43", "dollars"), amount("1", "years"), amount("12", "%")
    ('−$0.43', '1 year', '12%')
    >>> amount("3.2", "$1,000"), amount("3.2", "millions of dollars")
    ('3.2 thousand dollars', '$3.2 million')
    """
    if not unit:
        return number
    unit = _in_symbols(unit)
    if money := _CURRENCY.fullmatch(unit):
        sign = MINUS if number.startswith(MINUS) else ""
        return f"{sign}{money['sign']}{number.removeprefix(MINUS)}{money['rest'] or ''}"
    if unit in ("%", "°"):
        return number + unit
    if many := _THOUSANDS.fullmatch(unit):
        word = _POWERS[many["zeros"].count("000") - 1]
        if word == "thousand" and many["sign"] in _MONEY:  # Nobody writes "$4.2 thousand".
            return f"{number} {word} {_MONEY[many['sign']]}{many['rest'] or ''}"
        return f"{amount(number, many['sign'])} {word}{many['rest'] or ''}"
    if _MULTIPLE.match(unit):
        return f"{number} × {unit}"
    return f"{number} {singular(unit) if number == '1' else unit}"


def in_full(number: str, unit: str) -> tuple[str, str]:
    """Multiply out an amount that is in thousands. Any other stays as it is.

    >>> in_full("0.120", "thousands of dollars"), in_full("10", "1000 miles"), in_full("2", "kg")
    (('120', '$'), ('10,000', 'miles'), ('2', 'kg'))
    """
    many, digits = _THOUSANDS.fullmatch(_in_symbols(unit)), unmarked(number).replace(",", "")
    if not many or many["zeros"].count("000") > 1 or not re.fullmatch(r"[\d.]+", digits):
        return number, unit
    rest = f"{many['sign']}{many['rest'] or ''}".strip()
    return f"{Decimal(digits).scaleb(3):,f}", rest or "units"


def attributive(number: str, unit: str) -> str:
    """Write an amount that stands before an adjective, with its article.

    >>> attributive("8.4", "%"), attributive("0.06", "points"), attributive("0.28", "lb")
    ('an 8.4%', 'a 0.06-point', 'a 0.28 lb')
    """
    leading, unit = re.split("[.,]", number)[0], _in_symbols(unit)
    article = "an" if leading.startswith("8") or leading in ("11", "18") else "a"
    if singular(unit) == unit or " × " in number:
        return f"{article} {amount(number, unit)}"
    return f"{article} {number}-{singular(unit).replace(' ', '-')}"


def suits_attribute(unit: str) -> bool:
    """Say whether an amount reads well before "higher", as "2-minute-per-week" does not."""
    unit = _in_symbols(unit)
    is_multiple = _MULTIPLE.match(unit) or _THOUSANDS.fullmatch(unit)
    return not is_multiple and (" " not in unit or unit.endswith(("points", "deviations")))


def suits_outcome(unit: str) -> bool:
    """Say the same of a difference in the outcome, where "a 0.5-year higher mean" is stiff."""
    is_word = singular(_in_symbols(unit)) != _in_symbols(unit)
    return suits_attribute(unit) and (not is_word or unit in ("points", "units"))


def step(number: str, unit: str | None, name: str) -> str:
    """Name a step in a predictor, in a frame that suits any name.

    >>> step("1", "years", "age"), step("1", "$1000s", "pay")
    ('each one-year increase in age', 'each $1,000 increase in pay')
    >>> step("1", None, "number of rooms"), step("1", "hours per day", "sleep")
    ('each additional room', 'each increase of 1 hour per day in sleep')
    """
    if name.startswith("number of ") and not unit:
        things = name.removeprefix("number of ")
        if number == "1" and singular(things) != things:
            return f"each additional {singular(things)}"
        return f"each increase of {number} in {the(name)}"
    number, unit = in_full(number, of_a_difference(unit))
    if _CURRENCY.fullmatch(_in_symbols(unit)) and re.fullmatch(r"\d+\.\d", number):
        number += "0"
    if (
        number == "1"
        and _MULTIPLE.match(_in_symbols(unit))
        and not _THOUSANDS.fullmatch(_in_symbols(unit))
    ):
        return f"each increase of {_in_symbols(unit)} in {the(name)}"
    if not suits_attribute(unit):
        return f"each increase of {amount(number, unit)} in {the(name)}"
    size = attributive(number, unit).partition(" ")[2]
    return f"each {re.sub('^1-', 'one-', size)} increase in {the(name)}"


def per(unit: str | None, name: str) -> str:
    """Write what follows "per" in a slope.

    >>> per("kg", "mass"), per(None, "number of rooms"), per("$1000s", "pay"), per("per mile", "x")
    ('kilogram', 'room', '$1,000', 'unit of x')
    """
    things = name.removeprefix("number of ")
    if not unit and things != name and singular(things) != things:
        return singular(things)
    word = one(of_a_difference(unit))
    return f"unit of {the(name)}" if word == "unit" else word


def one(unit: str) -> str:
    """Return the word for one of a unit. A rate has none."""
    unit = _in_symbols(unit)
    if re.search("(^| )per ", unit):
        return "unit"
    if _THOUSANDS.fullmatch(unit):
        return amount(*in_full("1", unit))
    return _SPELLED.get(unit) or singular(unit)


def of_a_difference(unit: str | None) -> str:
    """Return the unit of a difference between two values."""
    is_percentage = re.fullmatch(r"(%|percent|per cent|pct)( .*)?", unit or "")
    return "percentage points" if is_percentage else unit or "units"


def _in_symbols(unit: str) -> str:
    """
    >>> _in_symbols("thousands of dollars"), _in_symbols("$ million"), _in_symbols("euros per day")
    ('$1,000', '$1,000,000', '€ per day')
    """
    if tens := re.fullmatch("(?P<times>ten|hundred)s of thousands of dollars", unit):
        return "$10,000" if tens["times"] == "ten" else "$100,000"
    if many := _IN_WORDS.fullmatch(unit):
        sign, rest = many["sign"], _in_symbols((many["rest"] or "").strip())
        if rest[:1] in _MONEY:
            sign, rest = rest[0], rest[1:].strip()
        return f"{sign}1{',000' * (_POWERS.index(many['power']) + 1)} {rest}".strip()
    return re.sub("^(dollars|euros)(?=$|/| per )", lambda found: _SIGNS[found[0]], unit)


def was(name: str) -> str:
    return "were" if is_plural(name) else "was"


def singular(unit: str) -> str:
    """
    >>> singular("miles per gallon"), singular("percentage points"), singular("ms")
    ('mile per gallon', 'percentage point', 'ms')
    """
    words = unit.split(" ")
    for i, word in enumerate(words):
        if word in ("per", "of") or (not i and _MULTIPLE.match(word)):
            break
        has_s = re.fullmatch(r"[a-z]{3,}(?<![sui])s", word) and word not in _NOT_PLURAL
        if has_s or word in _IRREGULAR:
            words[i] = _IRREGULAR.get(word) or _without_plural_ending(word)
            break
    return " ".join(words)


def _without_plural_ending(word: str) -> str:
    if word.endswith("ies"):
        return word.removesuffix("ies") + "y"
    return word.removesuffix("es" if word.endswith(("sses", "xes", "ches", "shes")) else "s")
