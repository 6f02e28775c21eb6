# Writes model_matrices.json: made-up data, generated formulas and digests of R's model.matrix.
# Run from this folder: Rscript model_matrices.R [number of formulas] [file]
library(splines)
arguments <- c(commandArgs(TRUE), NA, NA)
wanted <- if (is.na(arguments[1])) 560 else as.integer(arguments[1])
file <- if (is.na(arguments[2])) "model_matrices.json" else arguments[2]
set.seed(1)

n <- 150
data <- data.frame(
  y = round(rnorm(n, 20, 3), 1), x = round(runif(n, 1, 9), 1), pre.score = round(rnorm(n), 2),
  `a b` = sample(20, n, TRUE), g = sample(c("a", "b", "c"), n, TRUE),
  h = sample(c("u", "v"), n, TRUE), site = sample(c(2, 4, 10), n, TRUE), ok = runif(n) > 0.5,
  check.names = FALSE
)
plain <- c("x", "pre.score", "`a b`", "g", "h", "site", "ok")
derived <- c(
  "log(x)", "log(x, 3)", "log10(`a b`)", "log1p(x)", "sqrt(abs(pre.score))", "exp(-x/4)", "I(x^2)",
  "I(-x^2 + 2^-pre.score)", "I(x - site - 1)", "I(x/site/2)", "I(2^pre.score^2)", "sin(2*pi*x/7)",
  "scale(x)", "scale(x, scale = FALSE)", "scale(site, center = FALSE)", "scale(log(x))",
  "I((x - mean(x))/sd(x)^2)", "poly(x, 2)", "poly(log(`a b`), 3)", "poly(x, 2, raw = TRUE)",
  "poly(x)", "bs(x)", "bs(pre.score, df = 5)", "bs(x, knots = c(6, 3), degree = 1)", "factor(site)",
  "as.factor(site/4)", "factor(g, levels = c('c', 'a', 'b'))", "relevel(factor(site), ref = '10')",
  "I(x > 4)", "(pre.score <= 0)", "I(g == 'b' | !ok & x > 3)", "I(g %in% c('a', 'c'))",
  "I(site %in% 2:4)", "I((x > 5) * (x - 5))", "as.numeric(h != 'u')", "I(ok * x)"
)
outcomes <- c("y", "y", "y", "log(y)", "y/x", "y^2", "y - pre.score", "-1/y", "scale(y)", "y > 20")

terms_from <- function(pool, depth) {
  if (depth == 0 || runif(1) < 0.15) return(sample(pool, 1))
  if (runif(1) < 0.1) {
    return(sprintf("(%s)^%d", paste(sample(pool, sample(2:4, 1)), collapse = " + "), sample(2:3, 1)))
  }
  operator <- sample(c(" + ", ":", " * ", "/", " %in% ", " - "), 1, prob = c(6, 4, 3, 1, 1, 1))
  text <- paste0(terms_from(pool, depth - 1), operator, terms_from(pool, depth - 1))
  if (runif(1) < 0.4) paste0("(", text, ")") else text
}

# Two weighted sums stand for a column's values, and the order of the sums for the columns' order.
weights <- cbind(sin(1:n), sqrt(1:n))
digest <- function(matrix) {
  sums <- crossprod(weights, matrix)
  signif(drop(sums %*% log(1 + seq_len(ncol(sums)))), 13)
}

cases <- list()
fixed <- c("y ~ .", "y ~ . - g", "y ~ x:g + g:h", "y ~ g:h", "y ~ 0 + x:g + h", "y ~ g * h - g",
           "y ~ (. - site - ok)^2", "y ~ x * .", "y ~ 1", "y ~ x - 0", "y ~ -1 + g + 1", "y ~ g:x + x")
while (length(cases) < wanted) {
  pool <- c(sample(plain, 4), sample(derived, 2))
  text <- if (length(cases) < length(fixed)) fixed[length(cases) + 1] else paste0(
    sample(outcomes, 1), " ~ ", sample(c("", "0 + ", "1 + "), 1, prob = c(8, 1, 1)),
    terms_from(pool, sample(2:3, 1)), sample(c("", " - 1"), 1, prob = c(9, 1))
  )
  frame <- model.frame(as.formula(text), data)
  design <- model.matrix(terms(frame), frame)
  if (ncol(design) == 0 || ncol(design) > 100) next
  outcome <- as.numeric(model.response(frame))
  cases[[length(cases) + 1]] <- c(list(text, ncol(design)), as.list(digest(cbind(outcome, design))))
}

json <- function(value) jsonlite::toJSON(value, auto_unbox = TRUE, digits = NA)
writeLines(c(
  sprintf('{"made_by": "%s",', R.version.string), sprintf('"data": %s,', json(as.list(data))),
  '"cases": [', paste(sapply(cases, json), collapse = ",\n"), "]}"
), file)
