# Writes preparation.json. Run from this folder: Rscript preparation.R
suppressMessages({library(psych); library(lavaan); library(jsonlite)})

rows <- data.frame(
  a = c(1, 2, NA, 4, 0, NA, 7, 18, 30, 65),
  b = c(3, NA, 1, 4, 2, NA, 0, 5, 1, 2),
  g = c("x", "y", "x", NA, "z", "y", NA, "x", "z", "y")
)
expressions <- c(
  "a + b", "(a - b)^2 / 2", "-a", "a > 2", "a > 2 & b > 2", "a > 2 | b > 2", "!(a > 2)", "a == b",
  "is.na(a)", "!is.na(g) & a < 5", "is.na(a + b)", "(a > 2) + (b > 2)", "g == 'x'", "g != 'x'",
  "g %in% c('x', 'z')", "!(a %in% c(1, 4))", "ifelse(a > 2, b, 0)", "ifelse(is.na(a), b, a)",
  "ifelse(a > 0, log(a), 0)", "ifelse(a > 20, NA, a)", "ifelse(g == 'z', NA, g)",
  "ifelse(g == 'z', 'y', g)", "ifelse(a > 5, 'old', ifelse(a > 1, 'Mid', 'young'))",
  "ifelse(a > 2, TRUE, FALSE) * b", "cut(a, c(0, 4, 18, 65))", "cut(a, c(-Inf, 4, Inf))",
  "cut(a, c(0, 4, 65), include.lowest = TRUE)", "cut(a, c(0, 4, 65), right = FALSE)",
  "cut(a, c(0, 4, 65), c('lo', 'hi'), right = FALSE, include.lowest = TRUE)",
  "rowMeans(cbind(a, b))", "rowMeans(cbind(a, b), na.rm = TRUE)", "rowSums(cbind(a, b))",
  "rowSums(cbind(is.na(a), is.na(b)))", "rowSums(cbind(a, b), na.rm = TRUE)", "scale(a)",
  "scale(a, center = FALSE)", "(b - mean(a, na.rm = TRUE)) / sd(a, na.rm = TRUE)"
)
evaluated <- lapply(setNames(nm = expressions), function(text) {
  value <- eval(parse(text = text), rows)
  if (is.factor(value)) as.character(value) else as.vector(value)
})

reliability <- function(keys, rows) {
  items <- bfi[rows, sub("-", "", keys)]
  reversed <- startsWith(keys, "-")
  items[reversed] <- 7 - items[reversed]
  scores <- rowMeans(items, na.rm = TRUE)[rowSums(!is.na(items)) >= length(keys) / 2]
  complete <- na.omit(items)
  fit <- cfa(paste("f =~", paste(names(items), collapse = " + ")), complete, std.lv = TRUE)
  parts <- lavInspect(fit, "est")
  common <- sum(parts$lambda)^2
  list(
    items = paste(keys, collapse = ","), n = length(scores), mean = mean(scores), sd = sd(scores),
    n_complete = nrow(complete), omega = common / (common + sum(diag(parts$theta))),
    alpha = psych::alpha(complete, warnings = FALSE)$total$raw_alpha
  )
}
keys <- list(
  c("-A1", "A2", "A3", "A4", "A5"), c("C1", "C2", "C3", "-C4", "-C5"), c("N1", "N2", "N3"),
  c("O1", "-O2", "O3", "O4", "-O5"), c("-E1", "-E2", "E3", "E4", "E5", "A3", "A5")
)
write_json(
  list(
    rows = rows, evaluated = evaluated, everyone = lapply(keys, reliability, TRUE),
    over_50 = lapply(keys, reliability, bfi$age > 50)
  ),
  "preparation.json", dataframe = "columns", digits = NA, na = "null", auto_unbox = TRUE
)
