"""The one table of size limits. A job past one is refused before anything is allocated for it."""

from nnfinance.errors import Refusal

ROWS, LATEST = "the number of rows in X", "fit on the latest rows"
COLUMNS, FEWER = "the number of columns in X", "samples go in rows; keep fewer columns"

# What is counted, the most that is allowed, and the remedy.
LIMITS = {
    "bp activations": ("runs × samples × units", 100_000_000, "use fewer runs or units at a time"),
    "bp weights": ("runs × weights", 100_000_000, "use fewer runs or units at a time"),
    "rbf activations": ("runs × samples × centres", 20_000_000, "use fewer runs or centres"),
    "grnn rows": (ROWS, 200_000, LATEST),
    "svr rows": (ROWS, 50_000, LATEST),
    "svr rows, linear": (ROWS, 1_000_000, LATEST),
    "svr rows, indefinite": (ROWS, 4_000, LATEST),
    "svr edge": (  # 800 MB
        "the number of rows expected on the tube's edge",
        10_000,
        "lower cost or the kernel's gamma, or fit on fewer rows",
    ),
    "lssvm rows": (ROWS, 100_000, LATEST),
    "lssvm system": (  # 3.2 GB. By default, four unrelated inputs meet it, and three do from about 40,000 rows.
        "the number of rows in X, on which this kernel needs the whole of Eq. (17),",
        20_000,
        "fit on the latest rows, or try fewer inputs or lags, a scaled X, or a lower value of either gamma",
    ),
    "pca columns": (COLUMNS, 2_000, FEWER),
    "pca values": ("the number of values in X", 50_000_000, "fit on fewer rows"),
    "ica columns": (COLUMNS, 200, FEWER),
    "compare prices": ("the number of prices", 50_000, "use --start or --weekly"),
    "study prices": ("the number of prices", 50_000, "give --end, or keep fewer rows in the file"),
    "lags": ("lags", 60, "use fewer"),
    "runs": ("runs", 10_000, "use fewer"),
    "starts": ("starts", 1_000, "use fewer"),
    "degree": ("degree", 20, "use a lower one"),
    "marquardt weights": ("the number of weights and biases in one network", 2_000, "use fewer units"),
    "marquardt jacobian": ("weights × samples", 100_000_000, "use fewer units or rows"),
    "file bytes": ("its size in bytes, unpacked,", 50_000_000, "export one ticker's prices"),
    "file lines": ("the number of lines", 1_000_000, "export one ticker's prices"),
}


def most(name: str) -> int:
    """Give the named limit."""
    return LIMITS[name][1]


def require(name: str, size: int) -> None:
    """Refuse a size over the named limit."""
    what, limit, remedy = LIMITS[name]
    if size > limit:
        raise Refusal(f"{what} is {size:,}, over the limit of {limit:,}; {remedy}")
