"""List-valued table cells: tuples in memory, and text joined by "|" in files and output."""

import pandas as pd

LIST_SEPARATOR = "|"


def split_list_cells(cells: pd.Series) -> pd.Series:
    """Return each joined cell as a tuple. An empty or missing cell gives an empty tuple."""
    texts = cells.fillna("").tolist()
    items = {text: tuple(text.split(LIST_SEPARATOR)) if text else () for text in set(texts)}
    return pd.Series([items[text] for text in texts], cells.index, object)


def join_list_cells(table: pd.DataFrame) -> pd.DataFrame:
    """Return `table` with each column of tuples converted to text."""
    joined = table.copy(deep=False)
    for index, (_, column) in enumerate(table.items()):
        if column.dtype == object and len(column) and isinstance(column.iloc[0], tuple):
            joined.isetitem(index, pd.array(list(map(LIST_SEPARATOR.join, column)), dtype="str"))
    return joined
