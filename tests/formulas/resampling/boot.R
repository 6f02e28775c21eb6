# Writes boot.json: limits from R's boot package at 400,000 resamples, for a small skewed sample.
library(boot)
set.seed(20)
x <- round(rexp(30), 2)
y <- round(1 + x + x * (rexp(30) - 1), 2)
slope <- function(rows, i) cov(rows[i, 1], rows[i, 2]) / var(rows[i, 1])
run <- boot(cbind(x, y), slope, R = 400000)
jackknife <- sapply(1:30, function(i) slope(cbind(x, y), -i))
limits <- boot.ci(run, type = c("perc", "bca"), L = mean(jackknife) - jackknife)
jsonlite::write_json(
  list(
    x = x, y = y, std_error = sd(run$t),
    conf_low = limits$percent[4], conf_high = limits$percent[5],
    bca_low = limits$bca[4], bca_high = limits$bca[5]
  ),
  "boot.json", auto_unbox = TRUE, digits = 8
)
