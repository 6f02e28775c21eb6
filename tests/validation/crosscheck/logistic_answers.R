# R's answers for logistic_models.json. Run it through logistic_answers.py, which exports the data.
for (name in c("car", "sandwich", "clubSandwich", "marginaleffects", "emmeans", "pROC", "jsonlite"))
  suppressMessages(library(name, character.only = TRUE))
folder <- commandArgs(TRUE)[1]

errors_of <- function(fit, model, data) {
  se <- if (is.null(model$se)) "classical" else model$se
  if (!is.null(model$cluster)) return(vcovCL(fit, cluster = data[unlist(model$cluster)]))
  if (se == "hac") return(NeweyWest(fit, lag = model$lags, prewhite = FALSE, adjust = TRUE))
  if (se == "classical") vcov(fit) else vcovHC(fit, type = toupper(se))
}

answer <- function(model) {
  formula <- as.formula(model$formula)
  data <- read.csv(file.path(folder, paste0(sub("/", "-", model$data), ".csv")), stringsAsFactors = TRUE)
  # marginaleffects silently groups by any column named "type", so only the model's are kept.
  data <- na.omit(data[c(all.vars(formula), unlist(model$cluster))])
  if ("type" %in% names(data)) {
    names(data)[names(data) == "type"] <- "outcome"
    formula <- update(formula, outcome ~ .)
  }
  environment(formula) <- environment()
  control <- glm.control(epsilon = 1e-14, maxit = 100)
  fit <- glm(formula, binomial, data, control = control)
  fit <- glm(formula, binomial, data, control = control, start = coef(fit))
  is_plain <- is.null(model$se) && is.null(model$cluster)
  v <- errors_of(fit, model, data)
  found <- list()
  if (is.null(model$se) && length(model$cluster) == 1 && length(unique(data[[model$cluster[[1]]]])) < 30) {
    # CR2 of the last weighted regression, in which the model-based variances are all 1.
    root <- sqrt(fit$weights)
    x <- model.matrix(fit) * root
    last <- lm(I((fit$linear.predictors + fit$residuals) * root) ~ 0 + x)
    cr2 <- vcovCR(last, data[[model$cluster[[1]]]], "CR2")
    found$df <- coef_test(last, cr2)$df_Satt
    found$model_p <- Wald_test(last, constrain_zero(2:ncol(x)), cr2)$p_val
    v[] <- as.matrix(cr2)
  } else {
    terms <- if (is_plain) Anova(fit) else Anova(fit, test.statistic = "Wald", vcov. = v)
    found$terms <- list(statistic = terms[[if (is_plain) "LR Chisq" else "Chisq"]], p_value = terms[[3]])
    last_two <- diag(length(coef(fit)))[length(coef(fit)) - 0:1, ]
    found$hypothesis <- linearHypothesis(fit, last_two, vcov. = v, test = "Chisq")$Chisq[2]
  }
  predictors <- all.vars(formula[[3]])
  # marginaleffects 0.32 misses the slope of poly(), so it is given the same model in powers.
  plain <- if (is.null(model$as_powers)) fit else glm(as.formula(model$as_powers), binomial, data, control = control)
  slopes <- avg_slopes(plain, variables = predictors, vcov = if (is.null(model$as_powers)) v else errors_of(plain, model, data), numderiv = "richardson")
  found$marginal <- as.data.frame(slopes)[c("term", "estimate", "std.error")]
  factors <- predictors[sapply(data[predictors], is.factor)]
  if (length(factors)) {
    ratios <- avg_comparisons(fit, variables = factors[1], comparison = "lnratioavg", vcov = v, numderiv = "richardson")
    risks <- avg_predictions(fit, variables = factors[1], vcov = v, numderiv = "richardson")
    found$groups <- list(factor = factors[1], log_ratio = ratios$estimate, log_ratio_se = ratios$std.error,
                         risk = risks$estimate, risk_se = risks$std.error)
    if (is.null(found$df))
      found$groups$tukey_p <- summary(pairs(suppressMessages(emmeans(fit, factors[1], vcov. = v))))$p.value
  }
  n <- nobs(fit)
  first <- model.matrix(fit)[1:3, ]
  c(found, list(
    n = n, n_events = sum(fit$y), estimate = unname(coef(fit)), std_error = unname(sqrt(diag(v))),
    deviance = deviance(fit), null_deviance = fit$null.deviance, aic = AIC(fit), bic = BIC(fit),
    nagelkerke_r_squared = (1 - exp((deviance(fit) - fit$null.deviance) / n)) / (1 - exp(-fit$null.deviance / n)),
    auc = as.numeric(auc(fit$y, round(fit$linear.predictors, 10), direction = "<", quiet = TRUE)),
    max_cooks_distance = max(cooks.distance(fit)), max_leverage = max(hatvalues(fit)),
    predicted = unname(fitted(fit)[1:3]), link_se = unname(sqrt(diag(first %*% v %*% t(first)))),
    gvif = if (is_plain && !grepl("[*]|0 [+]", model$formula)) unname(as.matrix(vif(fit))[, 1])
  ))
}

answers <- lapply(read_json("logistic_models.json"), answer)
lines <- sapply(answers, toJSON, digits = I(13), auto_unbox = TRUE, null = "null", dataframe = "columns")
writeLines(c("[", paste(lines, collapse = ",\n"), "]"), "logistic_answers.json")
