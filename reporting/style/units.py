"""Numbers with their units, as English wants them."""

import re

from .apa import MINUS

_CURRENCY = re.compile(r"(?P<sign>[A-Z]{0,2}[$€£¥₹])(?P<rest>(/| per ).+)?")
_MULTIPLE = re.compile(r"\W*\d")
_THOUSANDS = re.compile(r"(?P<sign>\D{0,3}?)1(?P<zeros>(,?000){1,3})s?(?P<rest>[ /].+)?")
_LARGE_MONEY = re.compile(r"(?P<sign>[A-Z]{0,2}[$€£¥₹]) ?(?P<word>[mb]illion)s?")
_MONEY = {"$": "dollars", "€": "euros", "£": "pounds"}
_IRREGULAR = {"feet": "foot", "inches": "inch", "people": "person", "children": "child"}
_SPELLED = {"lb": "pound", "lbs": "pound", "kg": "kilogram", "g": "gram", "$": "dollar"}
_SPELLED |= {"mm": "millimeter", "cm": "centimeter", "km": "kilometer", "min": "minute"}
_SPELLED |= {"°C": "degree Celsius", "°F": "degree Fahrenheit", "°": "degree", "m": "meter"}
_SPELLED |= {"s": "second", "h": "hour", "ft": "foot", "in": "inch", "oz": "ounce", "L": "liter"}
_NOT_PLURAL = frozenset({"celsius", "siemens", "gauss", "mbps", "kbps"})


def amount(number: str, unit: str | None) -> str:
    """
    >>> amount("−0.43", "$"), amount("1", "years"), amount("12", "%"), amount("3.2", "$1,000")
    ('−$0.43', '1 year', '12%', '3.2 thousand dollars')
    """
    if not unit:
        return number
    if money := _CURRENCY.fullmatch(unit):
        sign = MINUS if number.startswith(MINUS) else ""
        return f"{sign}{money['sign']}{number.removeprefix(MINUS)}{money['rest'] or ''}"
    if unit in ("%", "°"):
        return number + unit
    if many := _THOUSANDS.fullmatch(unit):
        word = ("thousand", "million", "billion")[many["zeros"].count("000") - 1]
        if word == "thousand" and many["sign"] in _MONEY:  # Nobody writes "$4.2 thousand".
            return f"{number} {word} {_MONEY[many['sign']]}{many['rest'] or ''}"
        return f"{amount(number, many['sign'])} {word}{many['rest'] or ''}"
    if large := _LARGE_MONEY.fullmatch(unit):
        return f"{amount(number, large['sign'])} {large['word']}"
    if _MULTIPLE.match(unit):
        return f"{number} × {unit}"
    return f"{number} {singular(unit) if number == '1' else unit}"


def attributive(number: str, unit: str) -> str:
    """Write an amount that stands before an adjective, with its article.

    >>> attributive("8.4", "%"), attributive("0.06", "points"), attributive("0.28", "lb")
    ('an 8.4%', 'a 0.06-point', 'a 0.28 lb')
    """
    leading = re.split("[.,]", number)[0]
    article = "an" if leading.startswith("8") or leading in ("11", "18") else "a"
    if singular(unit) == unit or " × " in number:
        return f"{article} {amount(number, unit)}"
    return f"{article} {number}-{singular(unit).replace(' ', '-')}"


def suits_attribute(unit: str) -> bool:
    """Say whether an amount reads well before "higher", as "2-minute-per-week" does not."""
    is_multiple = _MULTIPLE.match(unit) or _THOUSANDS.fullmatch(unit)
    return not is_multiple and (" " not in unit or unit.endswith(("points", "deviations")))


def is_plural(name: str) -> bool:
    """
    >>> is_plural("monthly earnings"), is_plural("number of rooms"), is_plural("body mass")
    (True, False, False)
    """
    head = re.split(" (?:of|per|in|to|on|for) ", name)[0].rpartition(" ")[2].lower()
    return (
        len(head) > 4 and singular(head) != head and not head.endswith(("ics", "diabetes", "bias"))
    )


def one_more(number: str, unit: str) -> str:
    """Write what follows "each additional".

    >>> one_more("1", "years"), one_more("1", "kg"), one_more("1", "mg/dL"), one_more("100", "$")
    ('year', 'kilogram', 'mg/dL', '$100')
    """
    if unit.startswith("per "):  # A rate has no word for one of it.
        unit = "units"
    if number == "1" and unit in _SPELLED:
        return _SPELLED[unit]
    if (many := _THOUSANDS.fullmatch(unit)) and re.fullmatch(r"[\d,]+", number):
        size = int(number.replace(",", "")) * 1000 ** many["zeros"].count("000")
        return f"{many['sign']}{size:,}{many['rest'] or ''}"
    is_word = (unit[0].isalpha() and not _CURRENCY.fullmatch(unit)) or _MULTIPLE.match(unit)
    return singular(unit) if number == "1" and is_word else amount(number, unit)


def step(number: str, unit: str, name: str) -> str:
    """Name a step in a predictor.

    >>> step("1", "years", "age"), step("10", "years", "age")
    ('each additional year of age', 'each 10-year increase in age')
    >>> step("1", "points", "IQ"), step("1", "$1000s", "pay")
    ('each one-point increase in IQ', 'each $1,000 increase in pay')
    """
    unit = "units" if unit.startswith("per ") else unit
    one = one_more(number, unit)
    if one[0] in "$€£¥₹":
        return f"each {one} increase in {name}"
    if unit in ("units", "points", "percentage points"):
        number = "one" if number == "1" else number
    elif not suits_attribute(unit) or (number == "1" and (unit in _SPELLED or one != unit)):
        link = "in the" if re.match(r"[a-z]+ of ", name) else "of"
        return f"each additional {one} {link} {name}"
    return f"each {attributive(number, unit).partition(' ')[2]} increase in {name}"


def counting(number: str, things: str) -> str:
    """Write what follows "each additional" where a column counts `things`.

    >>> counting("1", "rooms"), counting("10", "beds"), counting("1", "staff")
    ('room', '10 beds', 'one of the staff')
    """
    if number != "1":
        return f"{number} {things}"
    return singular(things) if singular(things) != things else f"one of the {things}"


def of_a_difference(unit: str | None) -> str:
    """Return the unit of a difference between two values."""
    is_percentage = re.fullmatch(r"(%|percent|per cent|pct)( .*)?", unit or "")
    return "percentage points" if is_percentage else unit or "units"


def plural(noun: str) -> str:
    """
    >>> plural("diet"), plural("class"), plural("category"), plural("species")
    ('diets', 'classes', 'categories', 'species')
    """
    if noun.endswith(("ies", "man")):
        return noun.replace("man", "men")
    return re.sub("(?<![aeiou])y$", "ie", noun) + ("es" if noun.endswith(("s", "ch")) else "s")


def singular(unit: str) -> str:
    """
    >>> singular("miles per gallon"), singular("percentage points"), singular("ms")
    ('mile per gallon', 'percentage point', 'ms')
    """
    words = unit.split(" ")
    for i, word in enumerate(words):
        if word in ("per", "of") or _MULTIPLE.match(word):
            break
        has_s = re.fullmatch(r"[a-z]{3,}(?<![sui])s", word) and word not in _NOT_PLURAL
        if has_s or word in _IRREGULAR:
            words[i] = _IRREGULAR.get(word) or re.sub("(?<!calor)ies$", "ys", word)[:-1]
            break
    return " ".join(words)
