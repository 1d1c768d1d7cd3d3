#' Reading and writing files
#'
#' The backend reads CSV and similar text, Parquet, ORC, ARFF, SVMLight and Excel, plain or in gz, bz2, xz or zip.
#' Whatever you do not say about a file is guessed. A failed export leaves what was there.
#'
#' @param path Files, folders or URLs to read; or where to export, which is a folder for Parquet and for several parts.
#' @param pattern A regular expression that chooses the files of a folder.
#' @param destination_frame The new frame's key.
#' @param parse `FALSE` returns the unparsed files, for `h2o.parseRaw`.
#' @param header Whether the first line names the columns; `NA` asks for a guess.
#' @param sep The character between cells.
#' @param col.names A name for each column, or a frame that has them.
#' @param col.types "numeric", "enum", "string", "time" or "uuid": a vector for all columns, a named vector, or a list
#'   of `types` and either `by.col.name` or `by.col.idx`.
#' @param na.strings Text that means "missing": a vector for all columns, or a list with a vector for each.
#' @param skipped_columns Positions of columns to leave out. They count from 1, but from 0 in `h2o.parseRaw` and
#'   `h2o.parseSetup`.
#' @param force_col_types Whether to round columns typed "int", and keep those typed "real" as real.
#' @param custom_non_data_line_markers Characters that start a comment line, in place of #.
#' @param partition_by Columns whose values are in folder names such as year=2024.
#' @param quotechar,single_quotes Which quote surrounds text.
#' @param escapechar A character that makes a quote inside quotes part of the text.
#' @param parse_type The format that the file must have, such as "CSV". It is recognised from the content.
#' @param encoding,decimal,day_first Additions of h2olite: the encoding if it is not UTF-8, the decimal mark, and
#'   whether 1/2/2024 is the first of February.
#' @param decrypt_tool Unsupported.
#' @param progressBar,blocking,chunk_size No meaning here.
#' @param object An `H2OFrame`.
#' @param force Whether to overwrite.
#' @param compression "gzip" or "bzip2" for CSV; for Parquet, any of its codecs.
#' @param parts How many CSV files to write; -1 leaves that to the backend.
#' @param quote_header Whether column names are written in quotes.
#' @param format "csv" or "parquet".
#' @param write_checksum Whether to put a checksum file beside a Parquet file.
#' @param filename A file on this machine.
#' @param dir A folder on the backend's machine.
#' @param frame_id The key under which a frame was saved.

#' Reads files, folders or URLs into one frame.
h2o.importFile <- function(path, destination_frame = "", parse = TRUE, header = NA, sep = "", col.names = NULL,
                           col.types = NULL, na.strings = NULL, decrypt_tool = NULL, skipped_columns = NULL,
                           force_col_types = FALSE, custom_non_data_line_markers = NULL, partition_by = NULL,
                           quotechar = NULL, escapechar = "", encoding = NULL, decimal = NULL, day_first = NULL) {
  h2o.importFolder(path, "", destination_frame, parse, header, sep, col.names, col.types, na.strings, decrypt_tool,
                   skipped_columns, force_col_types, custom_non_data_line_markers, partition_by, quotechar, escapechar,
                   encoding, decimal, day_first)
}
h2o.importFolder <- function(path, pattern = "", destination_frame = "", parse = TRUE, header = NA, sep = "",
                             col.names = NULL, col.types = NULL, na.strings = NULL, decrypt_tool = NULL,
                             skipped_columns = NULL, force_col_types = FALSE, custom_non_data_line_markers = NULL,
                             partition_by = NULL, quotechar = NULL, escapechar = "\\", encoding = NULL,
                             decimal = NULL, day_first = NULL) {
  check_paths(path)
  found <- api_post("/3/ImportFilesMulti", list(paths = I(absolute_path(path)), pattern = check_string(pattern)))
  if (length(found$fails)) abort("Cannot import ", toString(found$fails), ".")
  files <- lapply(found$destination_frames, new_frame)
  if (!parse) return(if (length(files) == 1L) files[[1L]] else files)
  removed_on_failure(found$destination_frames, h2o.parseRaw(
    files, "", destination_frame, header, sep, col.names, col.types, na.strings, decrypt_tool = decrypt_tool,
    skipped_columns = from_zero(skipped_columns), force_col_types = force_col_types,
    custom_non_data_line_markers = custom_non_data_line_markers, partition_by = partition_by, quotechar = quotechar,
    escapechar = escapechar, encoding = encoding, decimal = decimal, day_first = day_first
  ))
}

#' Sends one file to the backend and reads it there.
h2o.uploadFile <- function(path, destination_frame = "", parse = TRUE, header = NA, sep = "", col.names = NULL,
                           col.types = NULL, na.strings = NULL, progressBar = FALSE, parse_type = NULL,
                           decrypt_tool = NULL, skipped_columns = NULL, force_col_types = FALSE, quotechar = NULL,
                           escapechar = "\\", encoding = NULL, decimal = NULL, day_first = NULL) {
  path <- absolute_path(check_string(path))
  if (!utils::file_test("-f", path)) abort("File ", path, " does not exist.")
  key <- new_key("upload")
  api_request("POST", "/3/PostFile", list(destination_frame = key), upload = path)
  if (!parse) return(new_frame(key))
  removed_on_failure(key, h2o.parseRaw(
    new_frame(key), "", destination_frame, header, sep, col.names, col.types, na.strings, parse_type = parse_type,
    decrypt_tool = decrypt_tool, skipped_columns = from_zero(skipped_columns), force_col_types = force_col_types,
    quotechar = quotechar, escapechar = escapechar, encoding = encoding, decimal = decimal, day_first = day_first
  ))
}

# Uploads and downloads that could not be parsed would otherwise stay in the backend.
removed_on_failure <- function(keys, parsing) {
  withCallingHandlers(parsing, error = function(condition) {
    for (key in keys) try(api_delete(api_path("/3/DKV/%s", key)), silent = TRUE)
  })
}

#' Reads files that were imported with `parse = FALSE`.
h2o.parseRaw <- function(data, pattern = "", destination_frame = "", header = NA, sep = "", col.names = NULL,
                         col.types = NULL, na.strings = NULL, blocking = FALSE, parse_type = NULL, chunk_size = NULL,
                         decrypt_tool = NULL, skipped_columns = NULL, force_col_types = FALSE,
                         custom_non_data_line_markers = NULL, partition_by = NULL, quotechar = NULL, escapechar = "",
                         encoding = NULL, decimal = NULL, day_first = NULL) {
  single_quotes <- check_choice(quotechar %||% "\"", c("\"", "'"), "quotechar") == "'"
  setup <- h2o.parseSetup(data, pattern, destination_frame, header, sep, col.names, col.types, na.strings, parse_type,
                          chunk_size, decrypt_tool, skipped_columns, force_col_types, custom_non_data_line_markers,
                          partition_by, single_quotes, escapechar, encoding, decimal, day_first)
  for (text in setup$warnings) warn(text)
  setup$warnings <- NULL
  for (name in c("source_frames", "column_names", "column_types", "skipped_columns", "partition_by")) {
    setup[[name]] <- if (length(setup[[name]])) I(setup[[name]])
  }
  new_frame(wait_for_job(api_post("/3/Parse", setup)$job)$dest$name)
}

#' A list that tells how such files would be read.
h2o.parseSetup <- function(data, pattern = "", destination_frame = "", header = NA, sep = "", col.names = NULL,
                           col.types = NULL, na.strings = NULL, parse_type = NULL, chunk_size = NULL,
                           decrypt_tool = NULL, skipped_columns = NULL, force_col_types = FALSE,
                           custom_non_data_line_markers = NULL, partition_by = NULL, single_quotes = FALSE,
                           escapechar = "", encoding = NULL, decimal = NULL, day_first = NULL) {
  if (!is.null(decrypt_tool)) unsupported("encrypted files")
  if (nzchar(check_string(destination_frame))) check_key(destination_frame)
  if (is.h2o(col.names)) col.names <- names(col.names)
  keys <- grep(pattern, unlist(lapply(as_items(data), frame_id)), value = TRUE)
  options <- list(single_quotes = single_quotes, custom_non_data_line_markers = custom_non_data_line_markers,
                  encoding = encoding, decimal = decimal, day_first = day_first)
  if (!is.null(na.strings)) na.strings <- lapply(unname(if (is.list(na.strings)) na.strings else list(na.strings)), I)
  guess <- api_post("/3/ParseSetup", c(options, list(
    source_frames = I(keys), check_header = header_code(header), separator = character_code(sep),
    escapechar = character_code(escapechar), na_strings = na.strings,
    partition_by = if (length(partition_by)) I(partition_by)
  )))
  width <- guess$number_columns
  kept <- setdiff(seq_len(width), skipped_columns + 1L)
  labels <- per_column(guess$column_names %||% paste0("C", seq_len(width)), col.names, kept, "col.names")
  c(compact(options), guess[c("separator", "check_header", "number_columns", "chunk_size", "escapechar")], list(
    source_frames = keys,
    destination_frame = if (nzchar(destination_frame)) destination_frame else guess$destination_frame,
    parse_type = parse_type %||% guess$parse_type,
    column_names = if (length(col.names)) labels else guess$column_names,
    column_types = chosen_types(guess$column_types, col.types, labels, kept),
    na_strings = if (length(na.strings) == 1L) rep(na.strings, width) else na.strings,
    skipped_columns = sort(skipped_columns), force_col_types = force_col_types, partition_by = partition_by,
    delete_on_done = TRUE, warnings = guess$warnings
  ))
}

#' Writes a frame on the backend's machine.
h2o.exportFile <- function(data, path, force = FALSE, sep = ",", compression = NULL, parts = 1, header = TRUE,
                           quote_header = TRUE, format = "csv", write_checksum = TRUE) {
  wait_for_job(api_post(api_path("/3/Frames/%s/export", frame_id(data)), list(
    path = absolute_path(check_string(path)), force = force, separator = character_code(sep),
    compression = compression, num_parts = check_number(parts), header = header, quote_header = quote_header,
    format = format, write_checksum = write_checksum
  ))$job)
  invisible()
}

#' An older name of `h2o.exportFile`. It writes to the backend's disk, as there is no HDFS.
h2o.exportHDFS <- function(object, path, force = FALSE) h2o.exportFile(object, path, force)

#' Writes a frame as CSV on this machine.
h2o.downloadCSV <- function(data, filename) {
  filename <- absolute_path(check_string(filename))
  if (!dir.exists(dirname(filename))) abort("The folder ", dirname(filename), " does not exist.")
  invisible(download("/3/DownloadDataset", filename, list(frame_id = frame_id(data))))
}

#' Saves a frame with its types and levels, in a form that only h2olite reads.
h2o.save_frame <- function(x, dir, force = TRUE) {
  params <- list(dir = absolute_path(check_string(dir)), force = force)
  wait_for_job(api_post(api_path("/3/Frames/%s/save", h2o.getId(x)), params)$job)
  invisible()
}

#' Loads a saved frame.
h2o.load_frame <- function(frame_id, dir, force = TRUE) {
  params <- list(frame_id = check_string(frame_id), dir = absolute_path(check_string(dir)), force = force)
  wait_for_job(api_post("/3/Frames/load", params)$job)
  new_frame(frame_id)
}

check_paths <- function(path) {
  if (!base::is.character(path) || !length(path) || anyNA(path) || !all(nzchar(path))) {
    abort("`path` must name one or more files, folders or URLs.")
  }
}

from_zero <- function(skipped_columns) {
  if (!length(skipped_columns)) return(NULL)
  if (!base::is.numeric(skipped_columns) || !isTRUE(all(skipped_columns >= 1))) {
    abort("`skipped_columns` must be column positions, counted from 1.")
  }
  skipped_columns - 1L
}

header_code <- function(header) {
  if (length(header) != 1L || !is.logical(header)) abort("`header` must be TRUE, FALSE or NA.")
  if (is.na(header)) 0L else if (header) 1L else -1L
}

character_code <- function(x, name = deparse(substitute(x))) {
  if (nchar(check_string(x, name), "bytes") > 1L) abort("`", name, "` must be one ASCII character.")
  if (nzchar(x)) utf8ToInt(x)
}

# `given` has an item for every column, or for every one that is kept.
per_column <- function(found, given, kept, name) {
  if (!length(given)) return(found)
  if (length(given) == length(found)) kept <- seq_along(found)
  if (length(given) != length(kept)) abort("`", name, "` has ", length(given), " items for ", length(kept), " columns.")
  replace(found, kept[!is.na(given)], as.character(given[!is.na(given)]))
}

chosen_types <- function(guessed, col.types, labels, kept) {
  if (!is.list(col.types) && is.null(names(col.types))) return(per_column(guessed, col.types, kept, "col.types"))
  if (is.null(as.list(col.types)[["types"]]) || !is.list(col.types)) {
    col.types <- list(by.col.name = names(col.types), types = unlist(col.types))
  }
  chosen <- col.types$by.col.name %||% col.types$by.col.idx
  if (!length(chosen) || !length(col.types$types) %in% c(1L, length(chosen))) {
    abort("As a list, `col.types` needs `types` and as many items in `by.col.name` or `by.col.idx`.")
  }
  positions <- match(chosen, if (base::is.character(chosen)) labels else seq_along(labels))
  if (anyNA(positions)) abort("`col.types` names a column that is not there: ", chosen[is.na(positions)][1L], ".")
  replace(guessed, positions, unlist(col.types$types))
}
