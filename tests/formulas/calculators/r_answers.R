# Rscript r_answers.R writes r_answers.json beside it.
set.seed(1)
a <- rnorm(40, 50, 9)
b <- 0.05 * a + rnorm(40)
c <- rexp(40)
data <- data.frame(a, y = 3 + 0.1 * a - b + rnorm(40), b, c)
model <- lm(y ~ ., data)
s <- summary(model)
regression <- list(
  table = list(
    variables = names(data), means = unname(colMeans(data)), sds = unname(sapply(data, sd)),
    correlations = cor(data), n = 40
  ),
  coefficients = unname(cbind(coef(s), confint(model))),
  betas = unname(coef(lm(y ~ ., data.frame(scale(data))))[-1]),
  sums_of_squares = drop1(model)[-1, "Sum of Sq"],
  fit = list(
    r_squared = s$r.squared, adj_r_squared = s$adj.r.squared, sigma = s$sigma,
    f_statistic = s$fstatistic[[1]], ss_error = deviance(model), aic = AIC(model), bic = BIC(model)
  ),
  smaller = unname(coef(lm(y ~ c + a, data)))
)

correlations <- lapply(c("two.sided", "less", "greater"), function(side) {
  test <- cor.test(data$y, data$b, alternative = side, conf.level = 0.9)
  list(
    given = list(r = test$estimate[[1]], n = 40, level = 0.9, alternative = sub("\\.", "-", side)),
    expected = c(test$statistic[[1]], test$p.value, test$conf.int)
  )
})

above <- function(df, ncp, alpha) pt(qt(1 - alpha, df), df, ncp, lower.tail = FALSE)
f_power <- function(df1, df2, ncp) pf(qf(0.95, df1, df2), df1, df2, ncp, lower.tail = FALSE)
# Given the predictor's sum of squares, which is chi-squared, the t of r is noncentral.
r_power <- function(r, n, sides) {
  given <- function(ss) {
    ncp <- r / sqrt(1 - r^2) * sqrt(ss)
    (above(n - 2, ncp, 0.05 / sides) + (sides - 1) * above(n - 2, -ncp, 0.025)) * dchisq(ss, n - 1)
  }
  integrate(given, qchisq(1e-14, n - 1), qchisq(1 - 1e-14, n - 1), rel.tol = 1e-11)$value
}
case <- function(power, ...) list(given = list(...), power = power)
power <- list(
  case(above(46, 2, 0.05), slope = -1, se = 0.5, n = 50, predictors = 3, alternative = "less"),
  case(above(28, 0.6 / 0.8 * sqrt(30), 0.05), slope = 0.3, sd_x = 2, sd_y = 1, n = 30, alternative = "greater"),
  case(f_power(1, 198, 4), slope = 1, se = 1, pilot_n = 50, n = 200),
  case(f_power(2, 47, 7.5), f2 = 0.15, predictors = 2, n = 50),
  case(f_power(4, 55, 15), r2 = 0.2, predictors = 4, n = 60),
  case(f_power(2, 144, 10), delta_r2 = 0.05, base_r2 = 0.2, predictors = 5, tested = 2, n = 150),
  case(r_power(0.3, 84, 2), r = 0.3, n = 84),
  case(r_power(0.9, 3, 2), r = 0.9, n = 3),
  case(r_power(0.02, 20000, 2), r = 0.02, n = 20000),
  case(r_power(0.5, 12, 1), r = -0.5, n = 12, alternative = "less")
)

answers <- list(regression = regression, correlations = correlations, power = power)
jsonlite::write_json(answers, "r_answers.json", digits = I(16), auto_unbox = TRUE)
