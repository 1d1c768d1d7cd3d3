# The calls of shape_workloads.py, through whichever h2o package is on the library path.
# Usage: shape_workloads.R DATA_FOLDER INIT_ARGUMENTS_AS_JSON SHAPE... Prints one JSON line per shape and call.
arguments <- commandArgs(trailingOnly = TRUE)
suppressPackageStartupMessages(library(h2o))
invisible(do.call(h2o.init, jsonlite::fromJSON(arguments[2])))
h2o.no_progress()

model <- function(train, ..., supervised = TRUE, most_columns = Inf) {
  function(frame) {
    columns <- if (supervised) list(y = "y") else list(x = head(head(names(frame), -2), most_columns))
    h2o.predict(do.call(train, c(columns, training_frame = frame, seed = 1, list(...))), frame)
  }
}

glrm <- function(x, ...) h2o.glrm(cols = x, ...)

calls <- list(
  "mean" = function(frame) h2o.mean(frame, na.rm = TRUE),
  "filter" = function(frame) nrow(frame[frame$x0 > 0, ]),
  "sort" = function(frame) nrow(h2o.arrange(frame, "x0")),
  "group by" = function(frame) nrow(h2o.group_by(frame, "c", mean("x0"))),
  "split" = function(frame) lapply(h2o.splitFrame(frame, 0.8, seed = 1), nrow),
  "download" = as.data.frame,
  "network" = model(h2o.deeplearning, hidden = 16, epochs = 1),
  "GBM" = model(h2o.gbm, ntrees = 5),
  "forest" = model(h2o.randomForest, ntrees = 2, max_depth = 12),
  "isolation forest" = model(h2o.isolationForest, ntrees = 5, supervised = FALSE),
  "XGBoost" = model(h2o.xgboost, ntrees = 5),
  "GLM" = model(h2o.glm, max_iterations = 5),
  "Naive Bayes" = model(h2o.naiveBayes),
  "K-Means" = model(h2o.kmeans, k = 5, max_iterations = 5, supervised = FALSE),
  "PCA" = model(h2o.prcomp, k = 2, supervised = FALSE, most_columns = 500),
  "GLRM" = model(glrm, k = 2, max_iterations = 2, init = "Random", supervised = FALSE)
)

run <- function(shape, report) {
  timed <- function(name, work, argument) {
    started <- Sys.time()
    result <- suppressWarnings(work(argument))
    seconds <- base::as.numeric(Sys.time() - started, units = "secs")
    if (report) cat(sprintf('\n{"row": "%s %s", "seconds": %f}\n', shape, name, seconds))
    result
  }
  frame <- timed("import", h2o.importFile, file.path(arguments[1], paste0(shape, ".csv")))
  for (name in names(calls)) timed(name, calls[[name]], frame)
  h2o.removeAll()
}

run("100-rows", report = FALSE)
for (shape in arguments[-(1:2)]) run(shape, report = TRUE)
h2o.shutdown(prompt = FALSE)
