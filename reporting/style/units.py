"""Numbers with their units, as English wants them."""

import re
from collections.abc import Sequence
from decimal import Decimal

from .apa import MINUS, nonzero
from .known_units import is_unit
from .marks import unmarked
from .nouns import PREPOSITIONS, counted_things, head, is_a, is_plural, the

_CURRENCY = re.compile(r"(?P<sign>[A-Z]{0,2}[$€£¥₹])(?P<rest>(/| per ).+)?")
# After a slash, as in "g/1000 kcal", a number divides the unit and does not multiply it.
_MULTIPLE = re.compile(r"[^\w/×]*\d")
_THOUSANDS = re.compile(r"(?P<sign>[^\d/×x]{0,3}?)1(?P<zeros>(,?000){1,3})s?(?P<rest>[ /].+)?")
_BELOW_A_MILLION = re.compile(r"(?P<sign>[^\d/×x]{0,3}?)1(?P<zeros>(,?0){1,5})s?(?P<rest>[ /].+)?")
_LEAST_TO_THE_CENT = 0.095
_MOST_WORDS_BEFORE = 4
_POWERS = ("thousand", "million", "billion")
_IN_WORDS = re.compile(r"(?P<sign>[$€£¥₹]?) ?(?P<power>thousand|[mb]illion)s?( of)?(?P<rest> .+)?")
_NAMED_MONEY = re.compile(
    r"^(constant |real )?((19|20)\d\d )?((U\.?S\.? )?dollars|USD|US\$|(?P<euros>euros|EUR))"
    r"(?=$|/| per )"
)
_SIGNS = ("$", "€", "£")
_IRREGULAR = {"feet": "foot", "inches": "inch", "people": "person", "children": "child"}
_IRREGULAR |= {"calories": "calorie", "kilocalories": "kilocalorie", "movies": "movie"}
_IRREGULAR |= {"species": "species", "series": "series", "headaches": "headache", "lives": "life"}
_SPELLED = {"lb": "pound", "lbs": "pound", "kg": "kilogram", "g": "gram", "$": "dollar"}
_SPELLED |= {"mm": "millimeter", "cm": "centimeter", "km": "kilometer", "min": "minute"}
_SPELLED |= {"°C": "degree Celsius", "°F": "degree Fahrenheit", "°": "degree", "m": "meter"}
_SPELLED |= {"s": "second", "h": "hour", "ft": "foot", "in": "inch", "oz": "ounce", "L": "liter"}
_UNSURE = re.compile(r".*(ves|oes|zzes|[yi]ses|[nr]oses|[^ao]uses|okies)|ties|pies")
_A_SCALE = r"(.+[ -])?(scale|score|rating|index)( .+)?|(range )?−?\d+ ?([–-]|to) ?\d+"
_ORIGIN = re.compile(r" ((above|below|since|after|before|from) .+|north|south|east|west|old)$")
_NOT_IN_POINTS = r".*\b(log|z|standardized|square-root|propensity|factor)\b.*"
# "Theory of mind score" is a score, and "year of first score" is not.
_NAMED_SCORE = (
    r"(?!(number|share|proportion|percent|percentage|probability|rank|date|day|year|time) )"
    r"\S+ of \S+( \S+)? (score|rating|index)"
)
_NOT_PLURAL = frozenset({"celsius", "siemens", "gauss", "mbps", "kbps"})


def amount(number: str, unit: str | None) -> str:
    """
    >>> amount("−0.43", "dollars"), amount("1", "years"), amount("12", "%")
    ('−$0.43', '1 year', '12%')
    >>> amount("−0.620", "$1,000"), amount("3.2", "millions of dollars")
    ('−$620', '$3.2 million')
    """
    number, unit = _in_full(number, unit or "")
    if not unit or _is_no_measure(unit):
        return number
    unit = _in_symbols(unit)
    if money := _CURRENCY.fullmatch(unit):
        sign = MINUS if number.startswith(MINUS) else ""
        return f"{sign}{money['sign']}{number.removeprefix(MINUS)}{money['rest'] or ''}"
    if unit in ("%", "°"):
        return number + unit
    if many := _THOUSANDS.fullmatch(unit):
        power = many["zeros"].count("000")
        if many["sign"] and is_money(many["sign"]):
            number, power = _rescaled(number, power)
        word = f" {_POWERS[power - 1]}" if power else ""
        return f"{amount(number, many['sign'])}{word}{many['rest'] or ''}"
    if _MULTIPLE.match(unit):
        return f"{number} × {unit}"
    return f"{number} {singular(unit) if number == '1' else unit}"


def gap(size: str, direction: str) -> str:
    """A long unit would keep the number too far from its direction.

    >>> gap("3 miles per hour", "lower"), gap("3 deaths per 1,000 births", "lower")
    ('3 miles per hour lower', 'lower by 3 deaths per 1,000 births')
    """
    is_long = len(size.split()) > _MOST_WORDS_BEFORE or re.search(r" per \d", size)
    return f"{direction} by {size}" if is_long else f"{size} {direction}"


def _rescaled(number: str, power: int) -> tuple[str, int]:
    """Take an amount of 1,000 to a `power` to the power at which it is said.

    >>> _rescaled("10,000", 2), _rescaled("0.038", 2), _rescaled("0.62", 3), _rescaled("3,529", 2)
    (('10', 3), ('38,000', 0), ('620', 2), ('3.529', 3))
    """
    value = _as_a_decimal(number)
    if value and abs(value) >= 1000 and power == 2:
        return _typeset(value.scaleb(-3).normalize()), 3
    if value and abs(value) < 1:
        return (_typeset(value.scaleb(3)), 2) if power == 3 else (_typeset(value.scaleb(6)), 0)
    return number, power


def _as_a_decimal(number: str) -> Decimal | None:
    digits = unmarked(number).replace(",", "").replace(MINUS, "-")
    return Decimal(digits) if re.fullmatch(r"-?\d*\.?\d+", digits) else None


def _typeset(value: Decimal) -> str:
    return f"{value:,f}".replace("-", MINUS)


def given(number: str, unit: str | None) -> str:
    """Write a value that is exact, such as one that the author typed.

    >>> given("2.5", "dollars"), given("2.5", "$1000s"), given("2.5", "kg")
    ('$2.50', '$2,500', '2.5 kg')
    """
    number, unit = _in_full(number, unit or "")
    return amount(_with_cents(number, unit), unit)


def _with_cents(number: str, unit: str) -> str:
    """Only for an exact value: in a rounded one, the zero would be a false digit."""
    return number + "0" if is_money(unit) and re.fullmatch(r".*\d\.\d", number) else number


def is_money(unit: str | None) -> bool:
    is_named = re.fullmatch(r"(?!\S+s of )(\S+ )?(dollars|euros)|GBP", unit or "")
    return bool(is_named or _CURRENCY.fullmatch(_in_symbols(unit or "")))


def money(value: float, decimals: int, unit: str) -> str:
    """Write a positive estimate to the cent, or in cents where that would leave too little of it.

    >>> money(1.769, 3, "dollars"), money(0.056, 3, "dollars"), money(8270.2, 0, "£")
    ('$1.77', '5.6 cents', '£8,270')
    """
    if value >= _LEAST_TO_THE_CENT or decimals <= 2:
        is_whole = not decimals or (decimals == 1 and value >= 100)
        return amount(nonzero(value, 0 if is_whole else 2), unit)
    if has_cents(unit):
        cents = unmarked(nonzero(value * 100, decimals - 2))
        return f"{cents} cents{_in_symbols(unit)[1:]}"
    return amount(nonzero(value, decimals), unit)


def has_cents(unit: str) -> bool:
    """Say whether a small amount in a unit is told in cents."""
    return is_money(unit) and _in_symbols(unit)[0] in "$€"


def in_unit(unit: str | None) -> str:
    """Name the unit of coefficients, if the text may tell their amounts in another.

    >>> in_unit("tens of miles"), in_unit("$"), in_unit("€/h"), in_unit("kg")
    ('in tens of miles', 'in dollars', 'in €/h', '')
    """
    if not unit or not (is_multiple(unit) or has_cents(unit)):
        return ""
    return "in " + {"$": "dollars", "€": "euros"}.get(unit, unit)


def are_said_to_the_cent(values: Sequence[float], unit: str | None) -> bool:
    return is_money(unit) and min(map(abs, values)) >= _LEAST_TO_THE_CENT


def _in_full(number: str, unit: str) -> tuple[str, str]:
    """Multiply out an amount that is in tens, thousands or the like. Any other stays as it is.

    >>> _in_full("0.120", "thousands of dollars"), _in_full("10", "1000 miles"), _in_full("2", "kg")
    (('120', '$'), ('10,000', 'miles'), ('2', 'kg'))
    """
    many = is_scaled(unit) and _BELOW_A_MILLION.fullmatch(_in_symbols(unit))
    if not many or (value := _as_a_decimal(number)) is None:
        return number, unit
    rest = f"{many['sign']}{many['rest'] or ''}".strip()
    return _typeset(value.scaleb(many["zeros"].count("0"))), rest


def is_scaled(unit: str) -> bool:
    """Say whether an `amount` in a unit is multiplied out."""
    return bool(_BELOW_A_MILLION.fullmatch(_in_symbols(unit))) and not _is_no_measure(unit)


def is_multiple(unit: str) -> bool:
    """Say whether an `amount` may be on another scale than its number, as $0.04 million is."""
    return is_scaled(unit) or bool(_THOUSANDS.fullmatch(_in_symbols(unit)))


def decimals_in(unit: str | None, wanted: int) -> int:
    """Add the decimals that keep an `amount` from ending in zeros of rounding, or in dimes.

    >>> [decimals_in("thousands of dollars", wanted) for wanted in (1, 4)], decimals_in("$", 1)
    ([3, 5], 2)
    """
    one, plain = _in_full("1", unit or "")
    zeros = one.count("0")
    places = max(wanted, min(zeros, 3))
    return places + 1 if is_money(plain) and places - zeros == 1 else places


def beside(number: str, unit: str | None) -> str:
    """Write a limit or an SD on the scale of its `amount`. Of units, only money's is repeated.

    >>> beside("2.13", "thousands of dollars"), beside("2.13", "$/h"), beside("2.1", "1000 miles")
    ('$2,130', '$2.13', '2,100')
    """
    number, unit = _in_full(number, unit or "")
    unit = _in_symbols(unit)
    if (many := _THOUSANDS.fullmatch(unit)) and is_money(many["sign"]):
        return amount(number, unit.removesuffix(many["rest"] or ""))
    money = _CURRENCY.fullmatch(unit)
    return amount(number, money["sign"]) if money else number


def step(number: str, unit: str | None, name: str) -> str:
    """Name a step in a predictor, in a frame that suits any name.

    >>> step("1", "years", "age"), step("1", "$1000s", "pay")
    ('each 1-year increase in age', 'each $1,000 increase in pay')
    >>> step("1", None, "number of rooms"), step("1", "hours per day", "sleep")
    ('each additional room', 'each increase of 1 hour per day in sleep')
    """
    if things := counted_things(name, unit):
        if number == "1" and singular(things) != things:
            return f"each additional {singular(things)}"
        if things == name:
            return f"each additional {number} {things}"
        return f"each increase of {number} in {the(name)}"
    number, unit = _in_full(number, of_a_difference(unit, name))
    number, unit = _with_cents(number, unit), _in_symbols(unit)
    if not unit:
        return f"each increase of {number} in {the(name)}"
    if number == "1" and _MULTIPLE.match(unit) and not _THOUSANDS.fullmatch(unit):
        return f"each increase of {unit} in {the(name)}"
    if re.fullmatch("[$€£¥₹°]", unit) and " × " not in number:
        return f"each {amount(number, unit)} increase in {the(name)}"
    if unit == "percentage points" and name.startswith("percentage "):
        unit = "points"
    # "Each 2-minute-per-week increase" is hard to read.
    is_simple = re.fullmatch(r"[^\W\d_]+|percentage points", unit) and (
        len(unit) < 3 or is_unit(unit)
    )
    if is_simple and " × " not in number:
        return f"each {number}-{singular(unit).replace(' ', '-')} increase in {the(name)}"
    return f"each increase of {amount(number, unit)} in {the(name)}"


def per(unit: str | None, name: str) -> str:
    """Write what follows "per" in a slope.

    >>> per("kg", "mass"), per(None, "number of rooms"), per("$1000s", "pay"), per("per mile", "x")
    ('kilogram', 'room', '$1,000', 'unit of x')
    """
    if (things := counted_things(name, unit)) and singular(things) != things:
        return singular(things)
    word = one(of_a_difference(unit, name))
    return f"unit of {the(name)}" if word == "unit" else word


def one(unit: str) -> str:
    """Return the word for one of a unit. A rate has none."""
    unit = _in_symbols(unit)
    if re.search("(^| )per |^[$€£¥₹]/", unit):
        return "unit"
    if unit in ("cents", "€", "£"):  # "Per cent" is something else.
        return amount("1", unit)
    if _THOUSANDS.fullmatch(unit) or _BELOW_A_MILLION.fullmatch(unit):
        return amount("1", unit)
    return _SPELLED.get(unit) or singular(unit)


def of_a_difference(unit: str | None, name: str = "") -> str:
    """Return the unit of a difference between two values of what `name` names."""
    if unit and _is_no_measure(unit):
        return "points" if is_a(_A_SCALE, unit) and not is_a(_NOT_IN_POINTS, unit) else "units"
    is_score = is_a("(score|rating)s?|index|iq|gpa", head(name)) or is_a(_NAMED_SCORE, name)
    if not unit and is_score and not is_a(_NOT_IN_POINTS, name):
        return "points"
    unit = unit and _ORIGIN.sub("", unit)
    is_percentage = re.fullmatch(r"(%|percent|per cent|pct)( .*)?", unit or "")
    return "percentage points" if is_percentage else unit or "units"


def _is_no_measure(unit: str) -> bool:
    """Say whether a unit tells what kind of number a value is, and so cannot follow one."""
    return is_a(
        f"{_A_SCALE}|proportion|fraction|ratio|count|standardi[sz]ed|logged", unit
    ) and not re.match(r"(points|units|%|percent|.+ per )", unit)


def _in_symbols(unit: str) -> str:
    """
    >>> _in_symbols("thousands of dollars"), _in_symbols("$ million"), _in_symbols("euros per day")
    ('$1,000', '$1,000,000', '€ per day')
    """
    if tens := re.fullmatch("(?P<times>ten|hundred)s of thousands of dollars", unit):
        return "$10,000" if tens["times"] == "ten" else "$100,000"
    if few := re.fullmatch("(ten|hundred)s of (?!thousands|[mb]illions|dollars)(.+)", unit):
        return f"{10 if few[1] == 'ten' else 100} {few[2]}"
    if unit == "hundreds of dollars":
        return "$100"
    if many := _IN_WORDS.fullmatch(unit):
        sign, rest = many["sign"], _in_symbols((many["rest"] or "").strip())
        if rest.startswith(_SIGNS):
            sign, rest = rest[0], rest[1:].strip()
        return f"{sign}1{',000' * (_POWERS.index(many['power']) + 1)} {rest}".strip()
    return _NAMED_MONEY.sub(lambda found: "€" if found["euros"] else "$", unit)


def was(name: str) -> str:
    return "were" if is_plural(name) else "was"


def subject_was(name: str, unit: str | None = None) -> str:
    """Lead up to a variable's value.

    >>> subject_was("age"), subject_was("years of service")
    ('age was', 'the number of years of service was')
    """
    if counted_things(name, unit) == name:
        return f"the number of {name} was"
    return f"{the(name)} {was(name)}"


def singular(unit: str) -> str:
    """
    >>> singular("miles per gallon"), singular("percentage points"), singular("ms")
    ('mile per gallon', 'percentage point', 'ms')
    >>> singular("sports cars"), singular("hours spent watching films"), singular("leaves")
    ('sports car', 'hour spent watching films', 'leaves')
    """
    if re.fullmatch(r"\w+/.+", unit):
        return "/".join([singular(unit.partition("/")[0]), unit.partition("/")[2]])
    words, last = unit.split(" "), None
    for i, word in enumerate(words):
        ends_noun = re.fullmatch(PREPOSITIONS, word) or (not i and _MULTIPLE.match(word))
        if ends_noun or (last is not None and not _has_plural_ending(word)):
            break
        last = i if _has_plural_ending(word) else last
    if last is not None and (words[last] in _IRREGULAR or not _UNSURE.fullmatch(words[last])):
        words[last] = _IRREGULAR.get(words[last]) or _without_plural_ending(words[last])
    return " ".join(words)


def _has_plural_ending(word: str) -> bool:
    has_s = re.fullmatch(r"([\w-]+-)?[a-z]{3,}(?<![sui])s", word) and word not in _NOT_PLURAL
    return bool(has_s) or word in _IRREGULAR


def _without_plural_ending(word: str) -> str:
    if word.endswith("ies"):
        return word.removesuffix("ies") + "y"
    return word.removesuffix("es" if word.endswith(("sses", "xes", "ches", "shes")) else "s")
