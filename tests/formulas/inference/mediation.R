# R's answers for test_mediation.py:  Rscript mediation.R > mediation.json
suppressMessages({library(lavaan); library(psych); library(sandwich); library(jsonlite)})
d <- transform(Tal.Or, woman = gender - 1, band = cut(import, c(0, 3, 5, 7), c("a", "b", "c")))
d <- transform(d, cond_age = cond * age, pmi_age = pmi * age, cond_woman = cond * woman,
               band_b = as.numeric(band == "b"), band_c = as.numeric(band == "c"))

# `effects` gives each of twicefit's terms as an expression in the model's labels.
by_lavaan <- function(model, effects) {
  labels <- paste0("e", seq_along(effects))
  fit <- sem(paste(c(model, paste(labels, ":=", effects)), collapse = "\n"), d,
             control = list(rel.tol = 1e-14), se = "none", check.gradient = FALSE)
  rows <- parameterEstimates(fit, standardized = TRUE)
  rows <- rows[match(labels, rows$label), ]
  list(estimate = as.list(setNames(rows$est, names(effects))),
       standardized = as.list(setNames(rows$std.all, names(effects))))
}
at_ages <- function(term, expression) {
  ages <- quantile(d$age, c(.16, .5, .84), type = 1)
  setNames(sapply(ages, function(w) gsub("W", w, expression)), paste0(term, " | age=", ages))
}
products <- function(...) by_lavaan(...)["estimate"]

lavaan_answers <- list(
  simple = by_lavaan("pmi ~ a*import + age\n reaction ~ c*import + b*pmi + age",
                     c(total = "c + a*b", direct = "c", pmi = "a*b")),
  parallel = products(
    "pmi ~ a1*cond\n import ~ a2*cond\n reaction ~ c*cond + b1*pmi + b2*import",
    c(total = "c + a1*b1 + a2*b2", direct = "c", pmi = "a1*b1", import = "a2*b2",
      "total indirect" = "a1*b1 + a2*b2", "pmi - import" = "a1*b1 - a2*b2")),
  serial = products(
    "import ~ a1*cond\n pmi ~ a2*cond + k*import\n reaction ~ c*cond + b1*import + b2*pmi",
    c(total = "c + a1*b1 + a2*b2 + a1*k*b2", direct = "c", import = "a1*b1", pmi = "a2*b2",
      "import -> pmi" = "a1*k*b2", "total indirect" = "a1*b1 + a2*b2 + a1*k*b2",
      "import - pmi" = "a1*b1 - a2*b2", "import - (import -> pmi)" = "a1*b1 - a1*k*b2",
      "pmi - (import -> pmi)" = "a2*b2 - a1*k*b2")),
  unlike_covariates = products("pmi ~ a*cond\n reaction ~ c*cond + b*pmi + import",
                               c(total = "c + a*b", direct = "c", pmi = "a*b")),
  model_7 = products("pmi ~ a*cond + age + i*cond_age\n reaction ~ c*cond + b*pmi",
                     c(direct = "c", at_ages("pmi", "(a + i*W)*b"), "index: pmi" = "i*b")),
  model_8 = products(
    "pmi ~ a*cond + age + i*cond_age\n reaction ~ c*cond + b*pmi + age + j*cond_age",
    c(at_ages("direct", "c + j*W"), at_ages("pmi", "(a + i*W)*b"), "index: pmi" = "i*b")),
  model_14 = products("pmi ~ a*cond\n reaction ~ c*cond + b*pmi + age + i*pmi_age",
                      c(direct = "c", at_ages("pmi", "a*(b + i*W)"), "index: pmi" = "a*i")),
  model_58 = products(
    "pmi ~ a*cond + age + j*cond_age\n reaction ~ c*cond + b*pmi + age + i*pmi_age",
    c(direct = "c", at_ages("pmi", "(a + j*W)*(b + i*W)"),
      "difference: pmi | age=26 - age=22" = "(a + j*26)*(b + i*26) - (a + j*22)*(b + i*22)")),
  two_groups_moderate = products(
    "pmi ~ a*cond + woman + i*cond_woman\n reaction ~ c*cond + b*pmi",
    c(direct = "c", "pmi | factor(gender)=1" = "a*b", "pmi | factor(gender)=2" = "(a + i)*b",
      "index: pmi | factor(gender)=2 - factor(gender)=1" = "i*b")),
  factor = products(
    "pmi ~ a1*band_b + a2*band_c\n reaction ~ c1*band_b + c2*band_c + b*pmi",
    c("total | band[b]" = "c1 + a1*b", "direct | band[b]" = "c1", "pmi | band[b]" = "a1*b",
      "total | band[c]" = "c2 + a2*b", "direct | band[c]" = "c2", "pmi | band[c]" = "a2*b"))
)

set.seed(1)
m <- mediate(reaction ~ cond + (pmi), data = d, n.iter = 40000, plot = FALSE)
by_psych <- list(total = m$c[1], direct = m$cprime.reg$beta["cond", 1], indirect = m$ab[1],
                 std_error = m$boot$sd[1], limits = unname(m$boot$ci[, 1]))

errors <- function(covariance, weights = NULL) {
  d$w <- if (is.null(weights)) 1 else weights
  one <- function(formula, term) {
    environment(formula) <- environment()
    fit <- lm(formula, d, weights = w)
    c(coef(fit)[[term]], sqrt(covariance(fit)[term, term]))
  }
  list("cond -> pmi" = one(pmi ~ cond, "cond"), "pmi -> reaction" = one(reaction ~ cond + pmi, "pmi"),
       direct = one(reaction ~ cond + pmi, "cond"), total = one(reaction ~ cond, "cond"))
}
by_sandwich <- list(hc3 = errors(function(fit) vcovHC(fit, "HC3")),
                    cr1 = errors(function(fit) vcovCL(fit, d$age, "HC1")),
                    weights = errors(vcov, d$age))

cat(toJSON(list(lavaan = lavaan_answers, psych = by_psych, sandwich = by_sandwich),
           digits = NA, auto_unbox = TRUE, pretty = TRUE), "\n", sep = "")
