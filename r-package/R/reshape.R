#' Combine, sort and reshape frames
#'
#' Each gives a new frame. Columns may be given by name or position.
#'
#' @param ... For binding, frames or lists of frames. For `h2o.arrange`, column names, quoted or not, each in `desc()`
#'   for descending order.
#' @param y The frame to join to `x`.
#' @param by,by.x,by.y The columns to join on.
#' @param all,all.x,all.y Whether to keep rows that have no match.
#' @param method `"auto"`, `"radix"` or `"hash"`.
#' @param columns The columns that identify a row.
#' @param keep `"first"` or `"last"`.
#' @param include_nas Whether a missing value counts as a value.
#' @param index,column,value The columns that give the rows, the columns and the cells of the wide frame. For
#'   `h2o.topN` and its kin, `column` is the one to rank.
#' @param id_vars,value_vars The columns to repeat, and those to stack; by default all the others.
#' @param var_name,value_name Names of the two stacked columns.
#' @param skipna Whether to leave out missing cells.
#' @param length.out The number of rows wanted.
#' @param object A frame of one numeric column.
#' @param nPercent The percentage of rows to take.
#' @param grabTopN 1 for the largest values, -1 for the smallest.
#' @param center,scale Whether to centre and to scale, or a number for each column to do it with. As in H2O and
#'   unlike `base::scale`, numbers given as `scale` multiply: pass `1 / sd`.
#' @param inplace Whether `x` changes too.
#' @param num_words,max_cardinality,optimize_card The number of segments, the size of the alphabet, and whether to
#'   drop its unused symbols.

#' Puts frames side by side, or one below the other.
h2o.cbind <- function(...) bind("cbind", list(...))
h2o.rbind <- function(...) bind("rbind", list(...))

bind <- function(op, arguments) {
  frames <- unname(as.list(unlist(arguments)))
  if (!length(frames) || !all(vapply(frames, is.h2o, NA))) abort("Only H2OFrames can be bound. as.h2o() makes one.")
  run_frame(rapids_call(op, frames))
}

#' Joins two frames.
h2o.merge <- function(x, y, by = intersect(names(x), names(y)), by.x = by, by.y = by, all = FALSE, all.x = all,
                      all.y = all, method = "auto") {
  left <- column_positions(check_frame(x), by.x)
  right <- column_positions(check_frame(y), by.y)
  if (!length(left)) abort("The frames share no column name. Give `by.x` and `by.y`.")
  if (length(left) != length(right) || anyDuplicated(left) || anyDuplicated(right)) {
    abort("`by.x` and `by.y` must select the same number of columns, each once.")
  }
  frame_op("merge", x, y, all.x, all.y, I(left - 1L), I(right - 1L), method)
}

#' Sorts the rows.
h2o.arrange <- function(x, ...) {
  keys <- as.list(substitute(list(...)))[-1L]
  if (!length(keys)) abort("Name at least one column to sort by.")
  caller <- parent.frame()
  descending <- vapply(keys, function(key) is.call(key) && identical(key[[1L]], quote(desc)), NA)
  keys[descending] <- lapply(keys[descending], `[[`, 2L)
  positions <- lapply(keys, function(key) {
    column_positions(x, if (is.name(key) && as.character(key) %in% names(x)) as.character(key) else eval(key, caller))
  })
  frame_op("sort", check_frame(x), I(unlist(positions) - 1L), I(rep(1 - 2 * descending, lengths(positions))))
}

#' The distinct values of a column, and the distinct rows of a frame.
h2o.unique <- function(x, include_nas = FALSE) frame_op("unique", check_frame(x), include_nas)
h2o.drop_duplicates <- function(frame, columns, keep = "first") {
  compared <- I(column_positions(check_frame(frame), columns) - 1L)
  frame_op("dropdup", frame, compared, check_choice(keep, c("first", "last")))
}

#' From long to wide, and from wide to long.
h2o.pivot <- function(x, index, column, value) {
  frame_op("pivot", check_frame(x), column_names(x, index), column_names(x, column), column_names(x, value))
}
h2o.melt <- function(x, id_vars, value_vars = NULL, var_name = "variable", value_name = "value", skipna = FALSE) {
  frame_op("melt", check_frame(x), I(column_names(x, id_vars)), I(column_names(x, value_vars)), var_name, value_name,
           skipna)
}

#' Repeats a column to a length.
h2o.rep_len <- function(x, length.out) if (length.out > 0) frame_op("rep_len", x, length.out)

#' Each value minus the one above it.
h2o.difflag1 <- function(object) frame_op("difflag1", check_frame(object))

#' The largest or smallest values of a column, with their row numbers.
h2o.topN <- function(x, column, nPercent) h2o.topBottomN(x, column, nPercent, 1)
h2o.bottomN <- function(x, column, nPercent) h2o.topBottomN(x, column, nPercent, -1)
h2o.topBottomN <- function(x, column, nPercent, grabTopN) {
  frame_op("topn", check_frame(x), one_column(x, column) - 1L, nPercent, grabTopN)
}

#' Standardises the numeric columns.
h2o.scale <- function(x, center = TRUE, scale = TRUE, inplace = FALSE) {
  per_column <- function(setting) if (is.logical(setting)) setting else I(setting)
  on.exit(if (inplace && is.h2o(x)) forget_facts(x))
  frame_op(if (inplace) "scale_inplace" else "scale", check_frame(x), per_column(center), per_column(scale))
}
scale.H2OFrame <- function(x, center = TRUE, scale = TRUE) h2o.scale(x, center, scale)

#' Encodes each row, read as a time series, as iSAX symbols.
h2o.isax <- function(x, num_words, max_cardinality, optimize_card = FALSE) {
  frame_op("isax", check_frame(x), num_words, max_cardinality, optimize_card)
}
