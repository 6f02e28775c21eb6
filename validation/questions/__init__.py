"""What must be asked before a result can be given, gathered for one message."""

from twicefit.formulas.common.questions import Question
from twicefit.formulas.data.table import Table
from twicefit.formulas.fit.protocols import LeastSquaresFit
from twicefit.formulas.sample.doubts.duplicates import doubled_identifier, duplicates_question
from twicefit.validation.assumptions.residuals import Residuals

from .columns import column_questions
from .dependence import dependence_question


def open_questions(
    fit: LeastSquaresFit, table: Table, *, errors_are_settled: bool
) -> list[Question]:
    """Return every question that the data raise and the options do not answer.

    Only the fit's residuals are used, so its standard errors do not matter. `errors_are_settled`
    says that the user, or a textbook, has said how the rows depend on one another.
    """
    if table.settings.as_is:
        return []
    sample = fit.model.sample
    residuals = None if fit.is_perfect else Residuals(fit)
    questions = [*sample.questions, *column_questions(fit.model, residuals, table.settings)]
    identifier = None if sample.clusterings else doubled_identifier(table, sample)
    if identifier:
        # Whichever the answer, it also says whether rows with the same identifier are independent.
        if sample.duplicates is None:
            questions.append(duplicates_question(table, sample, identifier))
    elif residuals and not errors_are_settled and (one := dependence_question(residuals, table)):
        questions.append(one)
    return questions
