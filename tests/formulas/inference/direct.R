# Writes direct.json: what emmeans answers for test_direct_questions.py, on answers.json's data.
# Run in this folder: Rscript direct.R
suppressMessages({library(emmeans); library(sandwich); library(jsonlite)})
d <- as.data.frame(fromJSON("answers.json")$data)

ask <- function(kind, formula, of, by = NULL, at = NULL, adjust = "tukey", se = "classical",
                weights = FALSE) {
  d$weight <- if (weights) d$w else rep(1, nrow(d))
  m <- do.call(lm, list(as.formula(formula), data = d, weights = d$weight))
  v <- switch(se, classical = vcov(m), hc3 = vcovHC(m, "HC3"), cr1 = vcovCL(m, d$site, type = "HC1"))
  df <- if (se == "cr1") 11 else df.residual(m)
  shared <- list(m, at = as.list(at), vcov. = v, df = df, data = d)
  own <- setdiff(names(at), c(of, by))
  found <- switch(kind,
    means = do.call(emmeans, c(shared, list(specs = c(of, by, own)))),
    contrasts = contrast(do.call(emmeans, c(shared, list(specs = of, by = c(by, own)))),
      "revpairwise", adjust = adjust),
    slopes = do.call(emtrends, c(shared, list(var = of, delta.var = 1e-7,
      specs = c(intersect(of, names(at)), by, own)))))
  table <- as.data.frame(summary(found, infer = TRUE))
  last <- ncol(table)
  names(table)[(last - 6):last] <-
    c("estimate", "std_error", "df", "conf_low", "conf_high", "statistic", "p_value")
  list(kind = kind, formula = formula, of = of, by = as.list(by), at = at, adjust = adjust,
       se = se, weights = weights, rows = table)
}

write_json(list(
  ask("means", "y ~ g * h + x", "g"),
  ask("means", "y ~ g * h + x", "g", "h", list(x = c(5, 15)), se = "hc3"),
  ask("means", "y ~ g + log(x) + h", "h", se = "cr1", weights = TRUE),
  ask("means", "y ~ poly(x, 2) + g", "x", at = list(x = c(2, 10), g = "b")),
  ask("contrasts", "y ~ g * h + x", "g"),
  ask("contrasts", "y ~ g * h + x", "g", "h", adjust = "holm", se = "hc3"),
  ask("contrasts", "y ~ g * x + h", "g", at = list(x = c(5, 15)), adjust = "none", se = "cr1"),
  ask("contrasts", "y ~ poly(x, 2) * h", "x", "h", list(x = c(4, 12)), weights = TRUE),
  ask("slopes", "y ~ x * g + z", "x", "g"),
  ask("slopes", "y ~ x * z * h", "x", "h", list(z = c(40, 60)), se = "hc3"),
  ask("slopes", "y ~ (x + I(x^2)) * h", "x", "h", list(x = c(3, 16)), se = "cr1")
), "direct.json", auto_unbox = TRUE, digits = NA, null = "null")
