# Writes the files that test_r_files.py reads. Run it in this folder: Rscript make.R
d <- data.frame(
  y = c(1.5, NA, 3), n = 1:3, ok = c(TRUE, NA, FALSE), town = c("K\u00f6ln", NA, "Bonn"),
  g = factor(c("low", "high", NA), levels = c("low", "high"), ordered = TRUE),
  day = as.Date(c("1970-01-11", NA, "1970-01-01")),
  at = as.POSIXct(c("1970-01-02 12:00", NA, "1970-01-01 06:00"), tz = "UTC"),
  took = as.difftime(c(36, 6, NA), units = "hours")
)
d$sex <- structure(
  c(2, 1, 9), labels = c(man = 1, woman = 2, refused = 9), na_values = 9, label = "Sex",
  class = c("haven_labelled_spss", "haven_labelled")
)
d$z <- scale(c(1, 2, 3))
d$nested <- list(1, 2, 3)
saveRDS(d, "frame.rds")
other <- data.frame(y = 7)
note <- "no data frame"
save(d, note, file = "one.RData", compress = "xz")
save(d, other, file = "two.RData", version = 2)
saveRDS(note, "text.rds")
