"""The figures of the Results. Start at `views`."""

from .views import by_cell, draws_cells, pointer, view_figure
from .whole_model import coefficient_figure, mean_figure

__all__ = ["by_cell", "coefficient_figure", "draws_cells", "mean_figure", "pointer", "view_figure"]
