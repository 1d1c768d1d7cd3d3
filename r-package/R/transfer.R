#' Moving data between R and the backend
#'
#' Columns travel as binary numbers, so nothing is rounded. Factors and logicals become categorical columns with
#' their levels in alphabetical order, characters become strings, and dates and date-times become times.
#'
#' @param x An R object for `as.h2o`, and an `H2OFrame` for the others.
#' @param destination_frame The new frame's key. Without one, the frame is freed when R collects it.
#' @param use_datatable No meaning here: no text is written.
#' @param mode The kind of vector to return.
#' @param ... `as.h2o` passes these to `as.data.frame`. The others take `check.names = FALSE`, which keeps column
#'   names that are not valid R names.

#' A frame with the contents of a data frame, matrix, sparse matrix or vector.
as.h2o <- function(x, destination_frame = "", ...) UseMethod("as.h2o")
as.h2o.default <- function(x, destination_frame = "", ...) {
  x <- if (length(x) == 1L && is.atomic(x)) data.frame(C1 = x) else as.data.frame(x, ...)
  as.h2o.data.frame(x, destination_frame)
}
as.h2o.data.frame <- function(x, destination_frame = "", use_datatable = TRUE, ...) {
  if (!length(x)) abort("There are no columns to make a frame of.")
  named <- nzchar(check_string(destination_frame))
  key <- if (named) check_key(destination_frame) else new_key("frame")
  if (!all(vapply(x, function(column) is.null(dim(column)), NA))) x <- do.call(data.frame, c(x, check.names = FALSE))
  columns <- Map(wire_column, x, enc2utf8(names(x)))
  if (is_h2olite()) upload_columns(columns, nrow(x), key) else upload_csv(columns, key)
  new_frame(key, nrow(x), length(x), owned = !named)
}
as.h2o.Matrix <- function(x, destination_frame = "", use_datatable = TRUE, ...) {
  columns <- as.data.frame(as.matrix(x) + 0)
  names(columns) <- colnames(x) %||% paste0("C", seq_len(ncol(x)))
  as.h2o.data.frame(columns, destination_frame)
}
as.h2o.H2OFrame <- function(x, destination_frame = "", ...) {
  if (nzchar(destination_frame)) return(h2o.assign(x, destination_frame))
  new_frame(frame_id(h2o.assign(x, new_key("copy"))), owned = TRUE)
}

#' The contents of a frame as an R object.
as.data.frame.H2OFrame <- function(x, ...) {
  columns <- if (is_h2olite()) download_columns(x) else download_csv(x)
  options <- list(...)
  if (options[["check.names"]] %||% TRUE) names(columns) <- make.names(names(columns), unique = TRUE)
  new_data_frame(columns)
}
as.matrix.H2OFrame <- function(x, ...) as.matrix(as.data.frame.H2OFrame(x, ...))
as.vector.H2OFrame <- function(x, mode = "any") base::as.vector(as.matrix.H2OFrame(x), mode)
as.logical.H2OFrame <- function(x, ...) as.vector.H2OFrame(x, "logical")

# The layout of a message is defined by the backend's frames/wire.py. R's integer NA is the least 32-bit number.
missing_integer <- -2^31

wire_column <- function(values, name) {
  about <- list(name = name, type = "numeric")
  if (inherits(values, "Date")) {
    return(list(about = list(name = name, type = "time", clock = "local"), values = as.double(values) * 86400000))
  }
  if (inherits(values, "POSIXt")) {
    milliseconds <- base::round(as.double(as.POSIXct(values)) * 1000)
    return(list(about = list(name = name, type = "time", clock = "utc"), values = milliseconds))
  }
  if (is.list(values)) abort("Column `", name, "` is a list. Cells must be numbers, text or dates.")
  if (base::is.factor(values)) return(text_column(as.integer(values), levels(values), name, "enum"))
  if (is.logical(values)) return(text_column(values + 1L, c("FALSE", "TRUE"), name, "enum"))
  if (typeof(values) %in% c("integer", "double") && !inherits(values, "integer64")) {
    return(list(about = about, values = as.vector(unclass(values))))
  }
  type <- if (inherits(values, "integer64")) "numeric" else "string"
  values <- as.character(values)
  distinct <- unique(values)
  text_column(match(values, distinct), distinct, name, type)
}

text_column <- function(codes, levels, name, type) {
  if (anyNA(levels)) {
    codes <- match(levels, levels[!is.na(levels)])[codes]
    levels <- levels[!is.na(levels)]
  }
  levels <- enc2utf8(levels)
  if (!all(validUTF8(levels))) abort("Column `", name, "` holds text that is not UTF-8. Convert it with iconv().")
  list(about = list(name = name, type = type, levels = I(levels)), values = codes - 1L)
}

upload_columns <- function(columns, rows, key) {
  described <- lapply(unname(columns), function(column) {
    layout <- if (is.integer(column$values)) list(dtype = "i4", missing = missing_integer) else list(dtype = "f8")
    c(column$about, layout)
  })
  header <- charToRaw(to_json(list(rows = rows, columns = described)))
  header <- c(header, rep(charToRaw(" "), -(4L + length(header)) %% 8L))
  path <- tempfile(fileext = ".h2olite")
  on.exit(unlink(path))
  file <- file(path, "wb")
  writeBin(length(header), file)
  writeBin(header, file)
  for (column in columns) {
    writeBin(column$values, file)
    if (is.integer(column$values) && rows %% 2L) writeBin(0L, file)
  }
  close(file)
  # A backend on this machine reads the file where it is.
  endpoint <- api_path("/h2olite/frames/%s/columns", key)
  tryCatch(api_request("POST", endpoint, list(mailbox = path), body = as.raw(0L)), H2OResponseError = function(error) {
    if (error$status == 404L) api_request("POST", endpoint, upload = path) else stop(error)
  })
}

download_columns <- function(x) {
  path <- tempfile(fileext = ".h2olite")
  file.create(path)
  on.exit(unlink(path))
  # A backend on this machine writes a large frame to the file, and answers with nothing.
  endpoint <- api_path("/h2olite/frames/%s/columns", frame_id(x))
  reply <- api_request("GET", endpoint, list(for_r = TRUE, mailbox = path))$content
  file <- if (length(reply)) rawConnection(reply) else file(path, "rb")
  on.exit(close(file), add = TRUE, after = FALSE)
  header <- parse_json(readBin(file, "raw", readBin(file, "integer")))
  rows <- header$rows
  columns <- lapply(header$columns, function(about) {
    is_whole <- about$dtype == "i4"
    values <- readBin(file, if (is_whole) "integer" else "double", rows)
    if (is_whole && rows %% 2L) readBin(file, "integer")
    if (!is_whole && anyNA(values)) values[is.na(values)] <- NA_real_
    r_column(values, about$type, as.character(unlist(about[["levels"]])))
  })
  stats::setNames(columns, pluck(header$columns, "name"))
}

r_column <- function(values, type, levels) {
  if (type == "time") return(.POSIXct(values / 1000))
  if (type %in% c("int", "real")) return(values)
  codes <- values + 1L
  if (type != "enum") return(levels[codes])
  # As from read.csv(): the levels that occur, in the locale's order.
  used <- sort(levels[tabulate(codes, length(levels)) > 0L])
  structure(if (identical(used, levels)) codes else match(levels, used)[codes], levels = used, class = "factor")
}

# H2O itself speaks only CSV.
upload_csv <- function(columns, key) {
  cells <- lapply(columns, function(column) {
    values <- column$values
    levels <- column$about[["levels"]]
    text <- if (is.null(levels)) format_numbers(values) else csv_strings(levels)[values + 1L]
    replace(text, is.na(values), "NA_h2o")
  })
  about <- lapply(unname(columns), `[[`, "about")
  path <- tempfile(fileext = ".csv")
  on.exit(unlink(path))
  lines <- do.call(paste, c(unname(cells), sep = ","))
  writeLines(c(paste(csv_strings(pluck(about, "name")), collapse = ","), lines), path, useBytes = TRUE)
  h2o.uploadFile(path, key, header = TRUE, sep = ",", col.types = pluck(about, "type"), na.strings = "NA_h2o",
                 escapechar = "")
}

csv_strings <- function(text) paste0("\"", gsub("\"", "\"\"", text, fixed = TRUE), "\"")

download_csv <- function(x) {
  path <- h2o.downloadCSV(x, tempfile(fileext = ".csv"))
  on.exit(unlink(path))
  types <- unlist(h2o.getTypes(x))
  classes <- c(enum = "factor", string = "character", uuid = "character")[types]
  columns <- as.list(utils::read.csv(path, colClasses = unname(classes), na.strings = "", blank.lines.skip = FALSE,
                                     check.names = FALSE, encoding = "UTF-8"))
  columns[types == "time"] <- lapply(columns[types == "time"], r_column, "time")
  columns
}
