"""Whether the brackets that end a file's label or column name hold a unit or a remark."""

import re

_MEASURES = (
    r"(?:kilo|centi|milli|micro|nano|deci)?(?:gram(?:me)?|met(?:er|re)|lit(?:er|re)|second|watt"
    r"|joule|calorie|volt|mole)|minute|hour|day|week|month|year|decade|point|percent(?:age)?|cent"
    r"|dollar|euro|pound|ounce|stone|ton(?:ne)?|mile|yard|foot|feet|inch(?:es)?|acre|hectare|gallon"
    r"|degree|celsius|fahrenheit|kelvin|thousand|million|billion|unit|beat|step|drink|cigarette"
    r"|yr|hr|min|m?sec|mo|wk|lb|pt"
)
_SYMBOLS = (
    r"[kcdmnpµμu]?(?:g|m|s|l|L|mol)|[kMm]?(?:W|Wh|J|V|Hz|Pa)|h|d|y|t|ha|in|ft|yd|mi|oz|cc|k?cal"
    r"|mph|kph|mpg|hp|rpm|bpm|pp[mb]|psi|mm ?Hg|dB|IU|pct|SD|[CFKN]"
    r"|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK"
)
_UNIT = re.compile(rf"[%‰°$€£¥₹]|(?<![^\W\d])(?:(?i:(?:{_MEASURES})s?)|{_SYMBOLS})(?![^\W\d²³_])")
_REMARK = re.compile(
    r"(?i)\b(?:last|past|previous|first|at|after|before|recoded|scale|wave|\w+ \d+$)"
    r"|['’]s\b|^[A-Z]$"
)


def is_unit(text: str) -> bool:
    """
    >>> [is_unit(text) for text in ("kg/m²", "1000 USD", "recoded", "past 12 months", "week 4")]
    [True, True, False, False, False]
    """
    return bool(_UNIT.search(text)) and not _REMARK.search(text)
