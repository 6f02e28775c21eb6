"""How large a formula may be. Each limit is checked before the work that it bounds."""

MAX_LENGTH = 50_000
"""Characters in a formula, a step or a hypothesis."""
MAX_NESTING = 30
"""Brackets, signs and powers inside one another."""
MAX_DEPTH = 100
"""The height of one variable's expression tree, so that any code may walk it recursively."""
MAX_EXPONENT = 100
MAX_RANGE = 100
"""Numbers in a range such as 1:5."""
MAX_DEGREE = 20
"""Of `poly()` and `bs()`."""
MAX_COLUMNS = 1_000
"""Design columns, and so also terms and the levels of a factor."""
MAX_TERMS_MET = 5_000
"""Terms in any part of a formula, before `-` removes some."""
MAX_PAIRINGS = 1_000_000
"""Terms visited while one formula is expanded."""
MAX_GROUPINGS = 10
"""Factors after `|`."""
MAX_SMALL_LEVELS = 2_000
"""Levels in all of the absorbed factors but the largest."""
MAX_ABSORBED_CELLS = 100_000_000
"""With absorbed factors: rows times design columns, and the largest's levels times the others'."""
MAX_CELLS = 500_000_000
"""Rows times design columns: 4 GB of float64."""
