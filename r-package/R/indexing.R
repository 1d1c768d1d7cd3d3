#' Select and replace parts of a frame
#'
#' As for a data frame, but a single column stays a frame, and one cell comes back as an R value. A lone index selects
#' columns, unless it is a frame, or numbers or logicals on a frame of one column. Replacing makes a new frame, so
#' other variables keep the old one.
#'
#' @param row Positions, logicals, or a frame with one column of 0 and 1.
#' @param col,i,name Names, positions or logicals.
#' @param drop No meaning here.
#' @param exact Whether a name must be given in full.
#' @param value A frame, a value or a vector. `NULL` removes columns.
#' @param ... Not used.
#' @examples
#' flowers <- as.h2o(iris)
#' flowers[flowers$Sepal.Length > 7, "Species"]
#' flowers$ratio <- flowers$Sepal.Length / flowers$Sepal.Width

#' Selects rows and columns.
`[.H2OFrame` <- function(data, row, col, drop = TRUE) {
  if (missing(row)) return(if (missing(col)) data else take(data, col = col))
  lone <- nargs() - (!missing(drop)) == 2L
  if (lone && means_columns(data, row)) return(take(data, col = row))
  if (missing(col)) return(take(data, row = row))
  part <- take(data, row, col)
  if (all(is_position(row), is_position(col), !is_traced(part))) fetch_rows(part)[[1L]] else part
}

#' Selects one column, or gives `NULL` if there is none of that name.
`[[.H2OFrame` <- function(x, i, exact = TRUE) {
  if (missing(i)) return(x)
  if (length(i) != 1L) abort("`[[` selects one column; use `[` for several.")
  if (base::is.character(i)) i <- if (exact) match(i, names(x)) else pmatch(i, names(x))
  if (!is.na(i)) take(x, col = i)
}
`$.H2OFrame` <- function(x, name) x[[name, exact = FALSE]]

#' Replaces, adds or removes.
`[<-.H2OFrame` <- function(data, row, col, ..., value) {
  everything <- seq_len(length(data))
  if (missing(row)) return(put(data, NULL, if (missing(col)) everything else col, value))
  if (!missing(col)) return(put(data, row_selector(data, row), col, value))
  if (nargs() == 3L && means_columns(data, row)) return(put(data, NULL, row, value))
  if (is.h2o(row) && length(row) > 1L) return(put_masked(data, row, value))
  put(data, row_selector(data, row), everything, value)
}
`[[<-.H2OFrame` <- function(data, name, value) put(data, NULL, name, value)
`$<-.H2OFrame` <- function(data, name, value) put(data, NULL, name, value)

means_columns <- function(x, index) !is.h2o(index) && (base::is.character(index) || length(x) > 1L)

is_position <- function(index) is_scalar(index) && (base::is.character(index) || (!is.logical(index) && index > 0))

fetch_row <- function(expression) value_op("getrow", expression)

take <- function(x, row, col) {
  part <- x
  labels <- attr(x, "labels")
  if (!missing(col)) {
    positions <- column_positions(x, col)
    labels <- if (!anyDuplicated(positions)) labels[positions]
    part <- rapids("cols", part, rapids_positions(positions))
  }
  if (!missing(row)) part <- rapids("rows", part, row_selector(x, row))
  run_frame(part, labels)
}

row_selector <- function(x, row) {
  if (is.h2o(row)) return(row)
  if (base::is.character(row)) abort("Rows have no names. Select them by position or by a condition.")
  check_index(row, "Rows")
  if (is.logical(row) || any(row < 0)) row <- seq_len(nrow(x))[row]
  if (anyNA(row)) abort("The frame has only ", nrow(x), " rows.")
  rapids_positions(trunc(row[row >= 1]))
}

# `rows` is NULL for all of them.
put <- function(x, rows, col, value) {
  if (is.null(value)) return(drop_columns(x, rows, col))
  if (!any(is.h2o(value), is_scalar(value))) value <- as.h2o(value)
  positions <- target_positions(x, col)
  added <- positions > length(x)
  fresh <- if (base::is.character(col)) col[added] else sprintf("C%d", positions[added])
  labels <- c(names(x), fresh)
  if (isTRUE(added) && is.null(rows)) return(run_frame(rapids("append", x, value, fresh), labels))
  for (name in fresh) x <- frame_op("append", x, NA, name)
  # H2O reads an empty selection as all rows, or all columns.
  if (any(identical(rows, verbatim("[]")), !length(positions))) return(x)
  run_frame(rapids(":=", x, value, rapids_positions(positions), rows), labels)
}

put_masked <- function(x, mask, value) {
  if (!identical(dim(mask), dim(x))) abort("A mask must have one column, or the shape of the frame.")
  for (column in which(fetch_row(rapids("sumaxis", mask, TRUE, 0)) > 0)) x <- put(x, mask[, column], column, value)
  x
}

# Like column_positions(), but new columns may follow the last.
target_positions <- function(x, col) {
  if (base::is.character(col)) return(match(col, c(names(x), setdiff(col, names(x)))))
  if (!base::is.numeric(col) || !isTRUE(any(col > length(x)))) return(column_positions(x, col))
  beyond <- col[col > length(x)]
  if (any(beyond != length(x) + seq_along(beyond))) abort("New columns must follow the last one, without gaps.")
  col
}

drop_columns <- function(x, rows, col) {
  if (!is.null(rows)) abort("NULL removes whole columns. To make cells missing, assign NA.")
  if (base::is.character(col)) col <- intersect(col, names(x))
  take(x, col = setdiff(seq_len(length(x)), column_positions(x, col)))
}
