"""Times every Rapids operator on h2olite and on a running H2O, over the same random frames.

    python -m benchmarks.operators http://127.0.0.1:54321 [--rows 1000 1000000] [--only sort merge]

Exits with 1 if h2olite is slower anywhere. Without a URL it times h2olite alone.
"""

import argparse
import math
import sys
import time
from string import Template
from typing import Any

import h2o
from h2olite.backend.connection import H2OConnection
from h2olite.exceptions import H2OError

# The frames: `n` has four real columns, `d` the columns below, and `lookup` one row for each level of `wide`.
COLUMNS = ("x", "y", "whole", "flag", "narrow", "wide", "text", "time")
MATHS = (
    "abs acos acosh asin asinh atan atanh ceiling cos cosh cospi digamma exp expm1 floor gamma lgamma log log10 log1p "
    "log2 not sign sin sinh sinpi sqrt tan tanh tanpi trigamma trunc difflag1 is.na as.character"
)
EXPRESSIONS = [
    *(f"({name} $x $y)" for name in ["+", "-", "*", "/", "^", "%", "%/%", "intDiv", "==", "!=", "<", "<=", ">", ">="]),
    *(f"({name} $x)" for name in MATHS.split(" ")),
    *(
        f"({name} $n)"
        for name in ["sum", "sumNA", "prod", "prod.na", "min", "minNA", "max", "maxNA", "any", "any.na", "all", "naCnt"]
    ),
    *(f"({name} $n 1)" for name in ("median", "sd", "skewness", "kurtosis")),
    *(f"({name} $n 1 {axis})" for name in ("mean", "sumaxis", "which.max", "which.min") for axis in (0, 1)),
    *(f"({name} $n 0)" for name in ("cumsum", "cumprod", "cummin", "cummax")),
    *(f"({name} $time)" for name in ("year", "month", "week", "day", "dayOfWeek", "hour", "minute", "second")),
    *(f"({name} $text)" for name in ("toupper", "tolower", "trim", "strlen", "entropy", "as.factor")),
    *(f"({name} $d)" for name in ("is.factor", "is.numeric", "is.character", "any.factor", "na.omit", "nrow")),
    *(f"(strDistance $text (tolower $text) '{name}' 1)" for name in ("jaccard", "soundex")),
    *(f"(strDistance $text (substring $text 1 7) '{name}' 1)" for name in ("lv", "lcs", "qgram", "jw")),
    *"""
    (& $flag $flag)
    (| $flag $flag)
    (== $wide 'c0.l7')
    (== $text 'A')
    (round $x 2)
    (signif $x 2)
    (ifelse $flag $x $y)
    (ifelse $flag 'a' 'b')
    (cols $d [0 2])
    (cols_py $d -1)
    (rows $d [10:500])
    (rows $d (> $x 0))
    (which $flag)
    (flatten (rows $x 0))
    (getrow (rows $n 0))
    (:= $d 0 0 (> $x 0))
    (:= $d 0 0 [5:100])
    (append $d $x 'new')
    (colnames= $d 0 'new')
    (cbind $d $n)
    (rbind $d $d)
    (rep_len $x 100000)
    (columnsByType $d 'numeric')
    (filterNACols $d 0.2)
    (as.factor $whole)
    (as.numeric $wide)
    (levels $wide)
    (relevel $wide 'c0.l7')
    (relevel.by.freq $wide [] -1)
    (setDomain $narrow 0 ['a' 'b' 'c' 'd' 'e' 'f' 'g'])
    (appendLevels $narrow 0 ['z'])
    (setLevel $wide 'c0.l7')
    (match $wide ['c0.l7' 'c0.l9'] 0 1)
    (match $whole [1 2 3] 0 1)
    (cut $x [-100 -5 0 5 100] [] 0 1 3)
    (h2o.runif $d 1)
    (kfold_column $d 5 1)
    (modulo_kfold_column $d 5)
    (stratified_kfold_column $narrow 5 1)
    (h2o.random_stratified_split $narrow 0.2 1)
    (sort $d [0] [1])
    (merge $d $lookup 1 0 [5] [0] 'auto')
    (GB $d [4 5] nrow 0 'all' mean 0 'rm' sum 1 'rm')
    (GB $d [4] median 0 'rm' mode 5 'rm')
    (rank_within_groupby (cols $d [0 4]) [1] [0] [1] 'rank' 0)
    (topn $n 0 1 1)
    (dropdup $d [4 5] 'first')
    (table $wide 1)
    (table $narrow $wide 1)
    (table $wide $narrow 0)
    (unique $whole 0)
    (unique $wide 0)
    (pivot (cols $d [0 2 4]) 'whole' 'narrow' 'x')
    (melt (cols $d [0 1 4]) ['narrow'] [] 'variable' 'value' 0)
    (grouped_permute (cbind $whole $narrow $x (ifelse $flag 'D' 'C')) 1 [0] 3 2)
    (apply $n 1 {row . (sum row)})
    (apply $n 2 {column . (sum column)})
    (ddply (cols $d [0 4]) [1] {group . (sumNA (cols group 0))})
    (h2o.fillna $n 'forward' 0 1)
    (h2o.impute (+ $n 0) -1 'mean' 'interpolate' [] _ _)
    (h2o.impute (cbind (+ $x 0) $narrow) 0 'mean' 'interpolate' [1] _ _)
    (quantile $n [0.1 0.5 0.9] 'interpolate' _)
    (hist $x 'sturges')
    (scale $n 1 1)
    (var $n $n 'complete.obs' 1)
    (cor $n $n 'complete.obs' 'Pearson')
    (cor $y $y 'everything' 'Spearman')
    (perfectAUC (/ (abs $y) 100) $flag)
    (isax $n 2 4 0)
    (t (rows $n [0:1000]))
    (x $n (rows $n [0:4]))
    (distance $y (rows $y [0:4]) 'l2')
    (lstrip $text 'AB')
    (rstrip $text 'AB')
    (substring $text 1 4)
    (replaceall $text '[AB]' 'x' 0)
    (replacefirst $text '[AB]' 'x' 0)
    (countmatches $text ['AB'])
    (grep $text 'AB' 0 0 1)
    (strsplit $text 'A')
    (tokenize $text 'A')
    (tf-idf (cbind $whole (substring $text 0 2)) 0 1 1 1)
    (mktime 2020 (* $flag 3) 0 0 0 0 0)
    (moment 2020 (+ $flag 1) 1 0 0 0 0)
    (as.Date (as.factor (+ $flag 20200101)) '%Y%m%d')
    """.strip().split("\n    "),
]
_MOST_RUNS, _ENOUGH_SECONDS = 15, 0.15
_RECIPES: dict[str, dict[str, float]] = {
    "x": {"missing_fraction": 0.02},
    "y": {},
    "whole": {"integer_fraction": 1},
    "flag": {"binary_fraction": 1, "binary_ones_fraction": 0.5},
    "narrow": {"categorical_fraction": 1, "factors": 7},
    "wide": {"categorical_fraction": 1, "factors": 300},
    "text": {"string_fraction": 1},
    "time": {"time_fraction": 1},
}


class Server:
    """Both sides are driven by the same client."""

    def __init__(self, connection: H2OConnection) -> None:
        self.connection = connection
        self.names = {name: f"bench_{name}{connection.session_id}" for name in (*COLUMNS, "n", "d", "lookup", "out")}

    def rapids(self, text: str) -> dict[str, Any]:
        return self.connection.rapids(Template(text).substitute(self.names))

    def create(self, rows: int) -> None:
        plain = dict.fromkeys(("categorical_fraction", "integer_fraction", "binary_fraction", "missing_fraction"), 0)
        for seed, (name, recipe) in enumerate(_RECIPES.items()):
            request = {"dest": self.names[name], "rows": rows, "cols": 1, "seed": seed * 10**9, **plain, **recipe}
            job = self.connection.request("POST /3/CreateFrame", request)
            while job["status"] == "RUNNING":
                time.sleep(0.05)
                job = self.connection.request(f"GET /3/Jobs/{job['key']['name']}")["jobs"][0]
        self.rapids(f"(assign $d (colnames= (cbind ${' $'.join(COLUMNS)}) [0:8] {list(COLUMNS)}))")
        for position, name in enumerate(COLUMNS):
            self.rapids(f"(assign ${name} (cols $d {position}))")
        self.rapids("(assign $n (cbind $x $y (* $y 2) (abs $y)))")
        self.rapids("(assign $lookup (GB $d [5] mean 1 'all'))")

    def seconds(self, text: str) -> float:
        """The best of several runs: two at least, since the first warms up, and more while they are quick."""
        runs: list[float] = []
        while len(runs) < 2 or (len(runs) < _MOST_RUNS and sum(runs) < _ENOUGH_SECONDS):
            start = time.perf_counter()
            self.rapids(text)
            runs.append(time.perf_counter() - start)
            self.rapids("(rm $out)")
        return min(runs)

    def clean(self) -> None:
        for name in self.names:
            self.rapids(f"(rm ${name})")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reference", nargs="?", help="the URL of a running H2O")
    parser.add_argument("--rows", type=int, nargs="+", default=[1000, 1_000_000])
    parser.add_argument("--only", nargs="+", help="names of operators")
    options = parser.parse_args()
    h2o.init(verbose=False)
    connection = h2o.connection()
    assert connection
    servers = [Server(connection)]
    if options.reference:
        servers.append(Server(H2OConnection.open(url=options.reference, verbose=False)))
    chosen = [text for text in EXPRESSIONS if not options.only or text[1:].split()[0] in options.only]
    slower = 0
    for rows in options.rows:
        print(f"\n{f'{rows:,} rows':60}{'h2olite ms':>12}{'H2O ms':>12}{'ratio':>8}")
        try:
            for server in servers:
                server.create(rows)
            for text in chosen:
                slower += _report(text, servers)
        finally:
            for server in servers:
                server.clean()
    print(f"\nh2olite is slower in {slower} of {len(chosen) * len(options.rows)} timings.")
    return int(slower > 0)


def _report(text: str, servers: list[Server]) -> bool:
    print(f"{text.replace('$', '')[:59]:60}", end="")
    if "key" in servers[0].rapids(text):
        text = f"(tmp= $out {text})"  # H2O never frees a result that has no name
    ours = servers[0].seconds(text)
    print(f"{ours * 1000:12.2f}", end="")
    try:
        theirs = servers[1].seconds(text) if len(servers) > 1 else math.nan
    except H2OError as error:
        print(f"   H2O failed: {' '.join(str(error).split())[:80]}", flush=True)
        return False
    print(f"{theirs * 1000:12.2f}{theirs / ours:8.1f}", flush=True)
    return ours > theirs


if __name__ == "__main__":
    sys.exit(main())
