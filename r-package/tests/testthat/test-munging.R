test_that("operators and summaries agree with R", {
  x <- flowers$Sepal.Length
  values <- iris$Sepal.Length
  for (f in list(function(v) -v, function(v) round(log(v, 3), 2), function(v) 2^v %/% 3, cumsum, log2, h2o::trunc)) {
    expect_equal(as.vector(f(x)), f(values))
  }
  for (f in list(sum, mean, median, sd, var, range, function(v) max(v, 9), function(v) any(v > 7))) {
    expect_equal(f(x), f(values))
  }
  expect_equal(quantile(x, c(0.1, 0.5)), quantile(values, c(0.1, 0.5)))
  expect_equal(as.matrix(cor(flowers[1:4])), cor(iris[1:4]), ignore_attr = TRUE)
  expect_equal(sum(flowers$Species %in% c("setosa", "virginica")), 100)
  expect_equal(sum(!(x > 5 && x < Inf)), sum(values <= 5))
})

test_that("masked functions still serve R's own objects", {
  expect_identical(ifelse(c(a = TRUE, b = NA), 1, 2), c(a = 1, b = NA))
  expect_identical(ifelse(TRUE, 1, stop("not evaluated")), 1)
  expect_false(FALSE && stop("not evaluated"))
  expect_identical(apply(diag(2), 1, "sum"), c(1, 1))
  expect_identical(as.numeric(as.difftime(2, units = "days"), units = "hours"), 48)
  expect_identical(var(1:3), 1)
})

test_that("ifelse keeps a factor when only one branch is taken", {
  d <- frame_of(n = 1:2, f = factor(c("u", "v")))
  result <- h2o.ifelse(d$n > 9, "w", d$f)
  expect_true(is.factor(result))
  expect_identical(as.vector(result), c("u", "v"))
})

test_that("several columns are aggregated at once", {
  d <- frame_of(g = c(1, 1), a = c(1, 3), b = c(2, 6))
  expect_equal(as.data.frame(h2o.group_by(d, "g", mean(c("a", "b")))), data.frame(g = 1, mean_a = 2, mean_b = 4))
  expect_named(h2o.group_by(d, 1, nrow(1), sd("a"), gb.control = list(col.names = c("n", "s"))), c("g", "n", "s"))
})

test_that("functions are traced", {
  offset <- 1
  spread <- apply(flowers[1:4], 2, function(column) max(column) - min(column) + offset)
  expect_equal(unlist(as.data.frame(spread)), sapply(iris[1:4], function(column) diff(range(column)) + 1))
  expect_equal(as.vector(apply(flowers[1:4], 1, mean)), rowMeans(iris[1:4]))
  means <- h2o.ddply(flowers, "Species", function(group) sum(group[, "Petal.Width"]) / nrow(group))
  expect_equal(as.vector(means[, 2]), as.vector(tapply(iris$Petal.Width, iris$Species, mean)))
  expect_error(apply(flowers, 2, as.vector), "needs the data itself")
})

test_that("frames are sorted, joined and split", {
  left <- frame_of(k = c(2, 1))
  joined <- h2o.arrange(h2o.merge(left, frame_of(k = c(1, 1), y = 5:6), all.x = TRUE), k, desc(y))
  expect_equal(as.data.frame(joined), data.frame(k = c(1, 1, 2), y = c(6, 5, NA)))
  parts <- h2o.splitFrame(patients, c(0.5, 0.25), seed = 1)
  expect_equal(sort(as.vector(h2o.rbind(parts)$ID)), 1:380)
})

test_that("imputing changes the frame in place", {
  d <- frame_of(a = c(1, NA, 5), f = factor(c("x", "y", NA)))
  expect_equal(h2o.impute(d, "a")[1], 3)
  h2o.impute(d, values = c(0, "y"))
  expect_equal(as.data.frame(d), data.frame(a = c(1, 3, 5), f = factor(c("x", "y", "y"))))
})

test_that("target encoding leaves out what it is told to", {
  d <- frame_of(f = factor(c("b", "a", "a", "a")), y = c(8, 1, 2, 6), fold = c(0, 0, 0, 1))
  map <- h2o.target_encode_create(d, list("f"), "y", "fold")
  encode <- function(holdout) {
    as.vector(h2o.target_encode_apply(d, list("f"), "y", map, holdout, "fold", FALSE, noise_level = 0)$TargetEncode_f)
  }
  expect_equal(encode("None"), c(8, 3, 3, 3))
  expect_equal(encode("LeaveOneOut"), c(4.25, 4, 3.5, 1.5))
  expect_equal(encode("KFold"), c(4.25, 6, 6, 1.5))
})

test_that("frames describe themselves", {
  expect_output(print(flowers), "[150 rows x 5 columns]", fixed = TRUE)
  expect_output(str(flowers), "Factor w/ 3 levels")
  expect_identical(gsub(" ", "", summary(flowers)[c(1, 4), 1]), gsub(" ", "", summary(iris)[c(1, 4), 1]))
  expect_equal(h2o.describe(flowers)$Max, c(7.9, 4.4, 6.9, 2.5, 2))
  expect_equal(h2o.hist(flowers$Sepal.Length, c(4, 6, 8))$counts, c(89, 61))
})

test_that("ifelse on a missing comparison takes the second branch, as in H2O", {
  x <- frame_of(x = c(2, NA, -2))
  expect_equal(as.vector(ifelse(x > 0, 1, 0)), c(1, 0, 0))
})

test_that("dates are matched as they are compared", {
  days <- as.Date("2024-01-01") + 0:2
  on.exit(h2o.setTimezone("UTC"))
  h2o.setTimezone("America/New_York")
  uploaded <- frame_of(day = c(days, NA))
  expect_equal(as.vector(uploaded %in% days[-2]), c(1, 0, 1, 0))
  expect_equal(as.vector(uploaded %in% c(days[2], NA)), c(0, 1, 0, 1))
  expect_equal(sum(uploaded %in% uploaded[1:2, ]), 2)
})

test_that("an empty selection of columns is left alone", {
  x <- frame_of(a = 1:2, b = 3:4)
  x[, c(FALSE, FALSE)] <- 0
  expect_equal(sum(x), 10)
  expect_error(x[1, "a"] <- NULL, "whole columns")
})

test_that("logicals are true and false", {
  x <- frame_of(some = c(TRUE, FALSE, TRUE), all = TRUE)
  expect_equal(c(nrow(x[x$some == TRUE, ]), nrow(x[x$all, ]), sum(x$all), sum(x$some %in% FALSE)), c(2, 3, 3, 1))
  expect_false(any(frame_of(a = c(0, NA)), na.rm = TRUE))
})

test_that("renamed levels show", {
  x <- as.h2o(iris)
  levels(x$Species) <- c("a", "b", "c")
  expect_identical(h2o.levels(x, 5), c("a", "b", "c"))
  h2o.setLevels(x$Species, c("p", "q", "r"))
  expect_identical(h2o.levels(x, 5), c("p", "q", "r"))
})

test_that("imputing a copy leaves the original alone", {
  original <- frame_of(a = c(1, NA, 3))
  h2o.impute(as.h2o(original), "a")
  expect_equal(h2o.nacnt(original), 1)
})

test_that("a copy without a name is freed", {
  before <- h2o.ls()$key
  expect_identical(dim(as.h2o(flowers)), dim(iris))
  expect_length(setdiff(h2o.ls()$key, before), 0L)
})
