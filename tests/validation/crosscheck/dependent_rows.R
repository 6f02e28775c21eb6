# CR2, two-way clustered and Newey-West errors, from clubSandwich and sandwich.
# Rscript dependent_rows.R > dependent_rows.json
suppressMessages({library(clubSandwich); library(sandwich); library(jsonlite)})
data(PetersenCL, package = "sandwich")
unordered <- function(d) as.data.frame(lapply(d, function(v) if (is.factor(v)) factor(as.character(v)) else v))
series <- function(x) data.frame(time = as.numeric(time(x)), value = as.numeric(x))

cr2 <- function(name, d, formula, cluster, weights = NULL) {
  d <- unordered(d)
  x <- model.matrix(as.formula(formula), d)
  # With weights, CR2 is that of the rows times the roots of their weights.
  root <- if (is.null(weights)) 1 else sqrt(d[[weights]])
  y <- model.response(model.frame(as.formula(formula), d)) * root
  z <- x * root
  fit <- lm(y ~ 0 + z)
  v <- vcovCR(fit, cluster = d[[cluster]], type = "CR2")
  rows <- coef_test(fit, vcov = v, test = "Satterthwaite")
  overall <- Wald_test(fit, constrain_zero(2:ncol(x)), vcov = v, test = "HTZ")
  list(data = name, formula = formula, options = list(cluster = cluster, weights = weights, se = "cr2"),
       std_error = rows$SE, df = rows$df_Satt, p_value = rows$p_Satt,
       overall = c(overall$Fstat, overall$df_denom, overall$p_val))
}
hac <- function(name, d, formula, lag = NULL, weights = NULL) {
  d$.w <- if (is.null(weights)) 1 else d[[weights]]
  fit <- lm(as.formula(formula), d, weights = .w)
  v <- NeweyWest(fit, lag = lag, prewhite = FALSE, adjust = TRUE)
  list(data = name, formula = formula, options = list(se = "hac", lags = lag, weights = weights),
       std_error = sqrt(diag(v)), df = rep(df.residual(fit), nrow(v)))
}
two_way <- function(name, d, formula, clusters) {
  v <- vcovCL(lm(as.formula(formula), d), cluster = d[clusters], type = "HC1")
  count <- min(sapply(d[clusters], function(codes) length(unique(codes))))
  list(data = name, formula = formula, options = list(cluster = clusters),
       std_error = sqrt(diag(v)), df = rep(count - 1, nrow(v)))
}

cat(toJSON(list(
  cr2("datasets/sleep", sleep, "extra ~ factor(group)", "ID"),
  cr2("nlme/Orthodont", nlme::Orthodont, "distance ~ age * Sex", "Subject"),
  cr2("datasets/ChickWeight", ChickWeight, "weight ~ Time * factor(Diet)", "Chick"),
  cr2("datasets/mtcars", mtcars, "mpg ~ wt + hp", "carb"),
  cr2("datasets/mtcars", mtcars, "mpg ~ wt + qsec", "carb", "disp"),
  hac("datasets/LakeHuron", series(LakeHuron), "value ~ time"),
  hac("datasets/Nile", series(Nile), "value ~ 1"),
  hac("datasets/longley", longley, "Employed ~ GNP + Unemployed", weights = "Population"),
  hac("datasets/longley", longley, "Employed ~ GNP", lag = 3),
  two_way("sandwich/PetersenCL", PetersenCL, "y ~ x", c("firm", "year")),
  two_way("datasets/ChickWeight", ChickWeight, "weight ~ Time", c("Chick", "Diet"))
), digits = NA, auto_unbox = TRUE, null = "null", pretty = TRUE))
