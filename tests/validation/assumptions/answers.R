# Writes answers.json: a simulated data set and R's diagnostics for several models of it.
# Run from this folder: Rscript answers.R
suppressPackageStartupMessages({library(car); library(lmtest); library(sandwich); library(jsonlite)})

set.seed(11)
n <- 60
d <- data.frame(x = round(runif(n, 1, 9), 2), g = rep(c("a", "b", "c"), c(14, 20, 26)))
d$z <- round(0.3 * d$x + (d$g == "c") + rnorm(n), 2)
d$w <- round(runif(n, 0.3, 4), 2)
d$site <- sample(rep(1:12, 5))
d$y <- round(2 + d$x + 0.3 * d$x^2 + d$z + (d$g == "b") + rnorm(n, sd = 0.3 * d$x), 2)

diagnose <- function(formula, power, weighted = FALSE) {
  d$root <- if (weighted) sqrt(d$w) else 1
  fit <- lm(as.formula(formula), d, weights = root^2)
  X <- model.matrix(fit)
  e <- weighted.residuals(fit)
  # lmtest ignores or misapplies weights, so it is given the rows times the root of the weight.
  plain <- lm(I(d$root * model.response(model.frame(fit))) ~ 0 + I(d$root * X))
  enlarged <- function(extra) lm(model.response(model.frame(fit)) ~ 0 + X + extra, weights = d$root^2)
  f <- fitted(fit)
  reset <- if (weighted) anova(enlarged(0 * f), enlarged(cbind(f^2, f^3)))$F[2]
           else resettest(fit)$statistic
  curved <- enlarged(eval(str2lang(power), d))
  last <- function(v) coeftest(curved, v)["extra", "t value"]
  aux <- lm(e^2 ~ X)
  bp <- if (weighted || !attr(terms(fit), "intercept"))
    list(statistic = n * summary(aux)$r.squared, parameter = aux$rank - 1) else bptest(fit)
  dw <- dwtest(plain, alternative = "two.sided", exact = FALSE)
  gvif <- if (attr(terms(fit), "intercept") && length(labels(terms(fit))) > 1)
    as.list(as.matrix(suppressMessages(vif(fit)))[, 1])
  farthest <- outlierTest(fit, cutoff = Inf, n.max = 1)
  centred <- e - mean(e)
  list(
    formula = formula, weighted = weighted, reset = unname(reset),
    curvature = last(vcov(curved))^2,
    curvature_hc3_p = 2 * pt(-abs(last(vcovHC(curved, "HC3"))), curved$df.residual),
    curvature_cluster_p = 2 * pt(-abs(last(vcovCL(curved, d$site, type = "HC1"))), 11),
    breusch_pagan = unname(bp$statistic), breusch_pagan_df = unname(bp$parameter),
    white = n * summary(lm(rstandard(fit)^2 ~ f + I(f^2)))$r.squared,
    durbin_watson = unname(dw$statistic), durbin_watson_p = dw$p.value,
    shapiro_wilk = unname(shapiro.test(e)$statistic), shapiro_wilk_p = shapiro.test(e)$p.value,
    skewness = mean(centred^3) / mean(centred^2)^1.5,
    excess_kurtosis = mean(centred^4) / mean(centred^2)^2 - 3,
    max_cook = max(cooks.distance(fit)), max_cook_row = unname(which.max(cooks.distance(fit))),
    max_leverage = max(hatvalues(fit)), max_studentized = unname(farthest$rstudent),
    bonferroni_p = min(1, n * farthest$p), gvif = gvif,
    site_f = anova(lm(e ~ factor(d$site)))$F[1],
    qq = qqnorm(sort(rstandard(fit)), plot.it = FALSE)$x[c(1, 20)]
  )
}

models <- list(
  diagnose("y ~ x", "x^2"),
  diagnose("y ~ x + z + g", "x^2"),
  diagnose("y ~ x + z + g", "x^2", weighted = TRUE),
  diagnose("y ~ x * g + z", "x^2"),
  diagnose("log(y) ~ x + I(x^2) + g", "x^3"),
  diagnose("log(y) ~ poly(x, 2) + z", "x^3"),
  diagnose("y ~ 0 + x + z", "x^2"),
  diagnose("y ~ 0 + g + x", "x^2")
)
json <- toJSON(list(data = d, models = models), dataframe = "columns", digits = NA,
               auto_unbox = TRUE, null = "null")
writeLines(gsub('\\{"formula"', '\n{"formula"', json), "answers.json")
