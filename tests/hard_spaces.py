"""Datasets whose version spaces are far too large to list."""


def haussler(pairs, pair_of=None):
    columns = range(2 * pairs)
    pair_of = pair_of or (lambda column: column // 2)
    rows = [["tf"[pair_of(k) == pair] for k in columns] for pair in range(pairs)]
    return "".join(
        f"{s} <{','.join(r)}>\n" for s, r in [("+", "t" * 2 * pairs), *(("-", r) for r in rows)]
    )
