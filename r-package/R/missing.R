#' Missing values
#'
#' Find, drop, fill and insert missing values. `h2o.impute` and `h2o.insertMissingValues` change the frame in place.
#'
#' @param object An `H2OFrame`.
#' @param column The name or position of a column; 0 for all.
#' @param method For `h2o.impute`, the statistic to fill with. For `h2o.fillna`, `"forward"` or `"backward"`.
#' @param combine_method What a median is when it falls between two values.
#' @param by Columns whose groups each get a statistic of their own.
#' @param groupByFrame Such statistics from an earlier call.
#' @param values A value to fill each column with.
#' @param axis 1 to fill along each row, 2 down each column.
#' @param maxlen The longest run to fill.
#' @param fraction The share of cells to blank.
#' @param seed Seed of the random choice; -1 for any.
#' @param ... Not used.

#' A frame with 1 for each missing cell.
is.na.H2OFrame <- function(x) frame_op("is.na", x)

#' The number of missing cells in each column.
h2o.nacnt <- function(x) value_op("naCnt", check_frame(x))

#' The rows that have no missing cell.
h2o.na_omit <- function(object, ...) frame_op("na.omit", check_frame(object))
na.omit.H2OFrame <- h2o.na_omit

#' Fills with a statistic, and returns the values used: a frame of them if there are groups.
h2o.impute <- function(data, column = 0, method = c("mean", "median", "mode"),
                       combine_method = c("interpolate", "average", "lo", "hi"), by = NULL, groupByFrame = NULL,
                       values = NULL) {
  check_frame(data)
  position <- if (identical(column == 0, TRUE)) 0L else one_column(data, column)
  method <- check_choice(method, c("mean", "median", "mode"))
  combine_method <- check_choice(combine_method[1L], c("interpolate", "average", "low", "high"), "combine_method")
  if (!is.null(values) && length(values) != ncol(data)) abort("`values` must have one value for each column.")
  absent <- verbatim("_")
  on.exit(forget_facts(data))
  run <- if (is.null(by) && is.null(groupByFrame)) value_op else frame_op
  run("h2o.impute", data, position - 1L, method, combine_method, rapids_positions(column_positions(data, by)),
      groupByFrame %||% absent, if (is.null(values)) absent else fill_values(data, values))
}

# The backend takes a level by its code.
fill_values <- function(x, values) {
  I(unlist(Map(function(value, levels, name) {
    code <- if (is.null(levels)) suppressWarnings(as.double(value)) else match(as.character(value), levels) - 1
    if (is.na(code) && !is.na(value)) abort("Column ", name, " cannot hold the value \"", value, "\".")
    code
  }, values, fetch_levels(x), names(x))))
}

#' Fills from the neighbouring cell.
h2o.fillna <- function(x, method = "forward", axis = 1, maxlen = 1L) {
  if (!check_number(axis) %in% 1:2) abort("`axis` must be 1 or 2.")
  frame_op("h2o.fillna", check_frame(x), check_choice(method, c("forward", "backward")), 2 - axis, maxlen)
}

#' Blanks cells at random.
h2o.insertMissingValues <- function(data, fraction = 0.1, seed = -1) {
  params <- list(dataset = check_frame(data), fraction = fraction, seed = if (seed != -1) seed)
  wait_for_job(api_post("/3/MissingInserter", params))
  forget_facts(data)
}
