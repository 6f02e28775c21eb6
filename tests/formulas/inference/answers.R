# Writes answers.json, the data and R's results for test_findings_against_r.py.
# Run in this folder: Rscript answers.R
suppressMessages({library(car); library(emmeans); library(sandwich); library(jsonlite)})
set.seed(11)
n <- 72
d <- data.frame(
  x = round(runif(n, 1, 20), 1), z = round(rnorm(n, 50, 10)),
  g = sample(c("a", "b", "c"), n, TRUE, c(.5, .3, .2)), h = sample(c("u", "v"), n, TRUE),
  w = sample(1:4, n, TRUE), site = paste0("s", rep(1:12, each = 6))
)
d$y <- with(d, round(20 + 1.5 * x - .07 * x^2 + .03 * (x - 10) * (z - 48) + 2 * (g == "b") +
  1.5 * (g == "c") * (h == "v") + rnorm(n, sd = 1 + x / 10), 2))

covariance <- function(m, errors) switch(errors,
  classical = vcov(m), hc3 = vcovHC(m, "HC3"), cr1 = vcovCL(m, d$site, type = "HC1"))
error_df <- function(m, errors) if (errors == "cr1") 11 else df.residual(m)
fitted_model <- function(formula, weights, ...) {
  d$weight <- if (weights) d$w else rep(1, n)
  do.call(lm, list(as.formula(formula), data = d, weights = d$weight, ...))
}
tidy <- function(table) {
  table <- as.data.frame(summary(table, infer = TRUE))
  last <- ncol(table)
  setNames(table[(last - 6):last],
    c("estimate", "std_error", "df", "conf_low", "conf_high", "statistic", "p_value"))
}

term_tests <- function(formula, type, errors, weights) {
  sums <- if (type == 3) list(g = contr.sum, h = contr.sum)[intersect(c("g", "h"), all.vars(as.formula(formula)))]
  m <- fitted_model(formula, weights, contrasts = sums)
  plain <- if (type == 1) anova(m) else Anova(m, type = type)
  kept <- setdiff(rownames(plain), c("(Intercept)", "Residuals"))
  f <- plain[kept, "F value"]
  if (errors != "classical") f <- Anova(m, type = type, vcov. = covariance(m, errors))[kept, "F"]
  df <- plain[kept, "Df"]
  list(formula = formula, type = type, errors = errors, weights = weights, rows = data.frame(
    term = kept, sum_sq = plain[kept, "Sum Sq"], df = df, statistic = f,
    p_value = pf(f, df, error_df(m, errors), lower.tail = FALSE)))
}

probes <- function(errors, weights) {
  grid <- function(f, formula, ...) {
    m <- fitted_model(formula, weights)
    f(m, ..., vcov. = covariance(m, errors), df = error_df(m, errors), data = d)
  }
  usual <- function(v) unname(quantile(v, c(.16, .5, .84), type = 1))
  means <- grid(emmeans, "y ~ g + log(x) + h", "g", at = list(x = exp(mean(log(d$x)))))

  # emtrends differences forwards, so a curve's slopes come from the coefficients instead.
  m <- fitted_model("y ~ x + I(x^2) + g", weights)
  v <- covariance(m, errors)
  slopes <- cbind(0, 1, 2 * usual(d$x), 0, 0)
  peak <- deltaMethod(setNames(coef(m), paste0("b", 0:4)), "-b1 / (2 * b2)", vcov. = v)

  product <- fitted_model("y ~ x * z + h", weights)
  excess <- function(z) {
    l <- c(0, 1, 0, 0, z)
    abs(sum(l * coef(product))) / sqrt(drop(l %*% covariance(product, errors) %*% l)) -
      qt(.975, error_df(product, errors))
  }
  zs <- seq(min(d$z), max(d$z), length.out = 400)
  crossings <- which(diff(sign(sapply(zs, excess))) != 0)

  step <- linearHypothesis(m, c("gb", "gc"), vcov. = v)$F[2]
  list(
    errors = errors, weights = weights,
    means = tidy(means),
    tukey = tidy(contrast(means, "revpairwise", adjust = "tukey")),
    holm = tidy(contrast(means, "revpairwise", adjust = "holm")),
    cells = tidy(grid(emmeans, "y ~ g * h + x", ~ h * g)),
    simple_differences = tidy(contrast(grid(emmeans, "y ~ g * h + x", ~ h | g), "revpairwise")),
    group_slopes = tidy(grid(emtrends, "y ~ x * g + z", "g", var = "x")),
    simple_slopes = tidy(grid(emtrends, "y ~ x * z + h", "z", var = "x", at = list(z = usual(d$z)))),
    three_way = tidy(grid(emtrends, "y ~ x * g * h", ~ h * g, var = "x")),
    curve = data.frame(estimate = slopes %*% coef(m), std_error = sqrt(diag(slopes %*% v %*% t(slopes)))),
    peak = data.frame(estimate = peak$Estimate, std_error = peak$SE),
    bounds = I(sapply(crossings, function(i) uniroot(excess, zs[i + 0:1], tol = 1e-12)$root)),
    step = data.frame(
      delta_r_squared = summary(m)$r.squared - summary(fitted_model("y ~ x + I(x^2)", weights))$r.squared,
      statistic = step, p_value = pf(step, 2, error_df(m, errors), lower.tail = FALSE))
  )
}

sizes <- function(weights) {
  m <- fitted_model("y ~ x + z + h", weights)
  spread <- sqrt(diag(cov.wt(cbind(model.matrix(m)[, -1], d$y), weights(m))$cov))
  r2 <- summary(m)$r.squared
  gain <- r2 - sapply(c("y ~ z + h", "y ~ x + h", "y ~ x + z"),
    function(f) summary(fitted_model(f, weights))$r.squared)
  worst <- order(-cooks.distance(m))[1:4]
  without <- coef(summary(lm(y ~ x + z + h, d[-worst, ], weights = if (weights) w)))[-1, ]
  list(
    weights = weights, omitted = sort(worst), quartiles = unname(quantile(weighted.residuals(m))),
    rows = data.frame(beta = unname(coef(m)[-1] * spread[1:3] / spread[4]),
      sr_squared = unname(gain), f_squared = unname(gain) / (1 - r2)),
    without = data.frame(estimate = unname(without[, 1]), p_value = unname(without[, 4])))
}

write_json(list(
  data = as.list(d),
  terms = list(
    term_tests("y ~ x + g + h", 1, "classical", FALSE), term_tests("y ~ g * h + x", 1, "classical", TRUE),
    term_tests("y ~ g * h + x", 2, "classical", FALSE), term_tests("y ~ x * g * h", 2, "classical", TRUE),
    term_tests("y ~ x * g * h", 2, "hc3", FALSE), term_tests("y ~ poly(x, 2) * h + g", 2, "cr1", FALSE),
    term_tests("y ~ g * h + x", 3, "classical", FALSE), term_tests("y ~ x * g + g * h", 3, "hc3", TRUE)),
  probes = list(probes("classical", FALSE), probes("hc3", TRUE), probes("cr1", FALSE)),
  sizes = list(sizes(FALSE), sizes(TRUE))
), "answers.json", digits = 12, auto_unbox = TRUE)
