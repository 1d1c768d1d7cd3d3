#' Start, join and stop a backend
#'
#' `h2o.init()` joins your `h2olite serve` if one is running, and otherwise starts a private backend that ends with
#' this R session. It runs the Python named by the environment variable `H2OLITE_PYTHON`, or else the one that
#' installed this package, or else that of the `h2olite` command on the `PATH`.
#'
#' @param ip,port An address to use. If it is on this machine and nothing listens there, a backend is started on it.
#' @param startH2O Whether a backend may be started.
#' @param nthreads Threads for a new backend; -1 means one for each core.
#' @param max_mem_size Memory limit of a new backend, such as `"4G"`.
#' @param log_dir Folder for a new backend's log.
#' @param name A label, kept in the connection.
#' @param https,cacert,insecure Whether to use TLS, a file of trusted certificates, and whether to skip their check.
#' @param proxy A proxy's URL.
#' @param username,password,use_spnego,cookies Credentials. The token of `h2olite serve` is the password.
#' @param context_path A prefix of every path on the server.
#' @param bind_to_localhost Must be `TRUE`.
#' @param forceDL,enable_assertions,license,min_mem_size,ice_root,log_level,extra_classpath,jvm_custom_args
#'   No meaning here: they set up Java.
#' @param strict_version_check,ignore_config No meaning here: any version is accepted and `.h2oconfig` is never read.
#' @param config A list of the other arguments, which takes their place.
#' @param prompt Whether to ask first. A script cannot answer, so it must pass `FALSE`.
#' @param conn An `H2OConnection`.
#' @examples
#' h2o.init(nthreads = 2)
#' h2o.shutdown(prompt = FALSE)

setClass("H2OConnection", representation(
  ip = "character", port = "numeric", name = "character", proxy = "character", https = "logical",
  cacert = "character", insecure = "logical", username = "character", password = "character",
  use_spnego = "logical", cookies = "character", context_path = "character", mutable = "environment"
))

setMethod("show", "H2OConnection", function(object) {
  cat("Connection to ", object@mutable$url, ", session ", object@mutable$session_id, "\n", sep = "")
})

#' Connects, starting a backend if need be, and returns the `H2OConnection` invisibly.
h2o.init <- function(ip = "localhost", port = 54321, name = NA_character_, startH2O = TRUE, forceDL = FALSE,
                     enable_assertions = TRUE, license = NULL, nthreads = -1, max_mem_size = NULL,
                     min_mem_size = NULL, ice_root = tempdir(), log_dir = NA_character_, log_level = NA_character_,
                     strict_version_check = TRUE, proxy = NA_character_, https = FALSE, cacert = NA_character_,
                     insecure = FALSE, username = NA_character_, password = NA_character_, use_spnego = FALSE,
                     cookies = NA_character_, context_path = NA_character_, ignore_config = FALSE,
                     extra_classpath = NULL, jvm_custom_args = NULL, bind_to_localhost = TRUE) {
  addressed <- !missing(ip) || !missing(port)
  check_string(ip)
  check_number(port)
  check_number(nthreads)
  if (!bind_to_localhost) unsupported("`bind_to_localhost = FALSE`", " A backend listens on this machine only.")
  conn <- new_connection(
    ip = ip, port = port, name = name, proxy = proxy, https = https, cacert = cacert, insecure = insecure,
    username = username, password = password, use_spnego = use_spnego, cookies = cookies, context_path = context_path
  )
  start_options <- if (startH2O) limit_options(nthreads, max_mem_size)
  if (!already_connected(conn, addressed)) open_session(locate_backend(conn, addressed, start_options, log_dir))
  h2o.clusterInfo()
  invisible(state$connection)
}

#' Connects to a running backend, or to H2O itself.
h2o.connect <- function(ip = "localhost", port = 54321, strict_version_check = TRUE, proxy = NA_character_,
                        https = FALSE, cacert = NA_character_, insecure = FALSE, username = NA_character_,
                        password = NA_character_, use_spnego = FALSE, cookies = NA_character_,
                        context_path = NA_character_, config = NULL) {
  given <- given_arguments(environment())
  given$config <- NULL
  do.call("h2o.init", c(list(startH2O = FALSE), config[["connect_params"]] %||% config %||% given))
}

#' The current connection.
h2o.getConnection <- function() {
  state$connection %||% abort("Not connected. Call h2o.init() first.", class = "H2OConnectionError")
}

#' Whether the backend answers.
h2o.clusterIsUp <- function(conn = h2o.getConnection()) probe(force(conn)) == 200L

#' Stops the backend. Its frames and models are lost. An `h2olite serve` goes on for other scripts.
h2o.shutdown <- function(prompt = TRUE) {
  conn <- h2o.getConnection()
  question <- sprintf("Shut down the backend at %s (Y/N)? ", conn@mutable$url)
  if (prompt && !startsWith(toupper(readline(question)), "Y")) return(invisible(FALSE))
  if (isFALSE(conn@mutable$private)) {
    end_session(state)
    return(invisible(TRUE))
  }
  api_post("/3/Shutdown")
  state$connection <- NULL
  # The port must be free before a new backend asks for it.
  deadline <- Sys.time() + 5
  while (probe(conn) != 0L && Sys.time() < deadline) Sys.sleep(0.01)
  invisible(TRUE)
}

is_local <- function(ip) ip %in% c("localhost", "127.0.0.1")

limit_options <- function(threads, memory) {
  c(character(), if (threads > 0) c("--nthreads", threads), if (length(memory)) c("--max-mem-size", memory))
}

already_connected <- function(conn, addressed) {
  current <- state$connection
  if (is.null(current) || !is.na(conn@password)) return(FALSE)
  same_address <- all(is_local(c(conn@ip, current@ip)), conn@port == current@port)
  (!addressed | same_address) && h2o.clusterIsUp(current)
}

new_connection <- function(...) {
  conn <- new("H2OConnection", ..., mutable = new.env(parent = emptyenv()))
  given <- function(value) if (!anyNA(value)) value
  prefix <- if (!is.na(conn@context_path)) paste0("/", gsub("^/|/$", "", conn@context_path)) else ""
  conn@mutable$url <- sprintf("%s://%s:%d%s", if (conn@https) "https" else "http", conn@ip, conn@port, prefix)
  conn@mutable$curl_options <- compact(list(
    connecttimeout = 10L, useragent = "h2olite R client", followlocation = FALSE,
    # The token must not reach a proxy that the environment names.
    proxy = given(conn@proxy) %||% if (is_local(conn@ip)) "",
    httpauth = if (conn@use_spnego) 4L else 1L,
    username = given(conn@username) %||% if (conn@use_spnego || !is.na(conn@password)) "h2olite",
    password = given(conn@password), cainfo = given(conn@cacert),
    cookie = if (!anyNA(conn@cookies)) paste(conn@cookies, collapse = "; "),
    ssl_verifypeer = !conn@insecure, ssl_verifyhost = if (conn@insecure) 0L else 2L
  ))
  conn
}

# The HTTP status at an address, or 0 if nothing listens.
probe <- function(conn) {
  force(conn)
  tryCatch(api_request("GET", "/3/Cloud", conn = conn)$status_code,
           H2OConnectionError = function(error) 0L, H2OError = function(error) error$status %||% stop(error))
}

# `start_options` is NULL when no backend may be started.
locate_backend <- function(conn, addressed, start_options, log_dir) {
  if (!is_local(conn@ip) || conn@https) return(conn)
  may_start <- !is.null(start_options)
  if (addressed || !is.na(conn@password)) {
    status <- probe(conn)
    # Only a refusal of no credentials can come from this user's `h2olite serve`.
    look_up <- status == 401L & is.na(conn@password)
    may_start <- may_start & status == 0L
    if (!any(may_start, look_up)) return(conn)
  }
  found <- launch_backend(c(if (addressed) c("--port", conn@port), if (may_start) start_options else "--find-only"),
                          log_dir)
  if (is.null(found$url)) conn else local_connection(found, conn@name)
}

local_connection <- function(found, name) {
  conn <- new_connection(
    ip = "127.0.0.1", port = as.double(sub(".*:", "", found$url)), name = name, proxy = NA_character_,
    https = FALSE, cacert = NA_character_, insecure = FALSE, username = "h2olite",
    password = found$token, use_spnego = FALSE, cookies = NA_character_, context_path = NA_character_
  )
  conn@mutable$log <- found$log
  conn@mutable$private <- found$private
  conn
}

open_session <- function(conn) {
  session <- conn@mutable
  session$h2olite_version <- parse_json(api_request("GET", "/3/Cloud", conn = conn)$content)$h2olite_version
  # A session begins with the first use of its name, which must not disturb R's random numbers.
  session$session_id <- paste0("_sid_", sub("^file", "", basename(tempfile())))
  session$key_count <- 0
  session$garbage <- new.env(parent = emptyenv())
  session$cells <- 0
  state$connection <- conn
  reg.finalizer(state, end_session, onexit = TRUE)
}

# A shared backend would otherwise keep this session's temporary frames.
end_session <- function(state) {
  conn <- state$connection
  if (is.null(conn) || isTRUE(conn@mutable$private)) return()
  try(free_frames(), silent = TRUE)
  try(api_delete(api_path("/4/sessions/%s", conn@mutable$session_id)), silent = TRUE)
  state$connection <- NULL
}
