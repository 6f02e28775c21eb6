# Writes panels.json: fixed-effects models as fixest fits them.
# Run it in this folder, after `python test_panels.py DIR` has saved the data:
#   Rscript panels.R DIR
suppressMessages({library(fixest); library(jsonlite)})
folder <- commandArgs(TRUE)[1]
models <- fromJSON(file.path(folder, "models.json"), simplifyVector = FALSE)

answer <- function(name, model) {
  rows <- read.csv(file.path(folder, paste0(name, ".csv")), na.strings = "")
  options <- model$options
  weights <- if (is.null(options$weights)) NULL else as.formula(paste("~", options$weights))
  errors <- if (is.null(options$cluster)) c(classical = "iid", hc1 = "hetero")[[options$se]]
            else as.formula(paste("~", paste(unlist(options$cluster), collapse = "+")))
  fit <- feols(as.formula(model$formula), rows, weights = weights, vcov = errors, notes = FALSE,
               fixef.tol = 1e-11)
  table <- coeftable(fit)
  list(n = nobs(fit), estimate = I(unname(table[, 1])), std_error = I(unname(table[, 2])),
       p_value = I(unname(table[, 4])), within_r_squared = unname(r2(fit, "wr2")),
       r_squared = unname(r2(fit, "r2")), adj_r_squared = unname(r2(fit, "ar2")))
}
write_json(list(made_by = paste("fixest", packageVersion("fixest")),
                models = Map(answer, names(models), models)),
           "panels.json", auto_unbox = TRUE, digits = NA, pretty = TRUE)
