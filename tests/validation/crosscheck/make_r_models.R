# Writes r_models.json: R's answers for the models in real_models.json.
# Run through make_r_models.py, which puts the data sets in the folder that is the first argument.
suppressMessages({library(car); library(sandwich); library(lmtest); library(emmeans); library(jsonlite); library(splines)})
arguments <- commandArgs(TRUE)

answer <- function(spec) {
  data <- read.csv(file.path(arguments[1], paste0(sub("/", "-", spec$data), ".csv")), na.strings = "")
  for (name in names(data)) if (is.character(data[[name]])) {
    found <- unique(na.omit(data[[name]]))
    data[[name]] <- factor(data[[name]], found[order(tolower(found), method = "radix")])
  }
  formula <- as.formula(spec$formula)
  data <- droplevels(na.omit(data[unique(c(all.vars(formula), spec$options$weights, spec$options$cluster))]))
  data$.w <- if (is.null(spec$options$weights)) 1 else data[[spec$options$weights]]
  fit <- lm(formula, data, weights = .w)
  df <- df.residual(fit)
  V <- if (is.null(spec$options$se)) vcov(fit) else vcovHC(fit, toupper(spec$options$se))
  if (!is.null(spec$options$cluster)) {
    V <- vcovCL(fit, data[[spec$options$cluster]], type = "HC1")
    df <- length(unique(data[[spec$options$cluster]])) - 1
  }
  level <- if (is.null(spec$options$level)) 0.95 else spec$options$level
  table <- coeftest(fit, V, df = df)
  limits <- coefci(fit, vcov. = V, df = df, level = level)
  slopes <- diag(length(coef(fit)))[names(coef(fit)) != "(Intercept)", , drop = FALSE]
  terms <- Anova(fit, type = 2, vcov. = V)
  terms <- terms[rownames(terms) != "Residuals", ]
  new <- predict(fit, data[1:2, ], interval = "prediction", level = level, weights = data$.w[1:2])
  x <- model.matrix(fit)[1:2, , drop = FALSE]
  result <- list(
    n = nobs(fit), df = df,
    estimate = table[, 1], std_error = table[, 2], p_value = table[, 4], conf_low = limits[, 1],
    r_squared = summary(fit)$r.squared, adj_r_squared = summary(fit)$adj.r.squared,
    sigma = sigma(fit), aic = AIC(fit), bic = BIC(fit),
    f_statistic = linearHypothesis(fit, slopes, vcov. = V, test = "F")$F[2],
    term_f = terms$F, max_cooks_distance = max(cooks.distance(fit)), max_leverage = max(hatvalues(fit)),
    prediction = new[, "fit"], prediction_se = sqrt(diag(x %*% V %*% t(x)))
  )
  if (is.null(spec$options$se) && is.null(spec$options$cluster)) result$pred_high <- new[, "upr"]
  if (!is.null(spec$means)) {
    means <- summary(emmeans(fit, spec$means, vcov. = V, data = data, nesting = NULL, cov.keep = NULL))
    result <- c(result, list(mean = means$emmean, mean_se = means$SE))
  }
  lapply(result, unname)
}

answers <- suppressMessages(lapply(read_json("real_models.json"), answer))
lines <- vapply(answers, toJSON, "", digits = I(14), auto_unbox = TRUE)
writeLines(c("[", paste0(lines, c(rep(",", length(lines) - 1), "")), "]"), "r_models.json")
