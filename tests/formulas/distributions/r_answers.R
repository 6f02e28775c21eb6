# Rscript r_answers.R writes r_answers.json beside it.
ranges <- expand.grid(q = c(0.5, 2, 3.5, 5), means = c(2, 3, 6, 20), df = c(10, 40, 500))
ranges$p <- with(ranges, ptukey(q, means, df, lower.tail = FALSE))
t <- expand.grid(t = c(-2, 0, 0.7, 3), df = c(1, 4, 100), ncp = c(-3, 0, 0.5, 5))
t$lower <- suppressWarnings(with(t, pt(t, df, ncp)))
f <- expand.grid(f = c(0.4, 3, 40), df1 = c(1, 7), df2 = c(2, 13, 900), ncp = c(0.1, 20, 900))
f$lower <- with(f, pf(f, df1, df2, ncp))

r2 <- data.frame(f = c(6.56, 1.2, 103.4, 900), df1 = c(3, 4, 1, 8), df2 = c(116, 30, 524, 2000))
limit <- function(f, df1, df2, below) {
  if (pf(f, df1, df2) < below) return(0)
  ncp <- uniroot(function(l) pf(f, df1, df2, l) - below, c(0, 2e4), tol = 1e-11)$root
  ncp / (ncp + df1 + df2 + 1)
}
r2$low <- with(r2, mapply(limit, f, df1, df2, 0.975))
r2$high <- with(r2, mapply(limit, f, df1, df2, 0.025))

answers <- list(range = ranges, t = t, f = f, r_squared = r2)
jsonlite::write_json(answers, "r_answers.json", digits = I(14), dataframe = "values")
