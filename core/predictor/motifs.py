"""Sorting motifs and sequence descriptors. A motif is a pattern match, not a prediction."""

import re

import numpy as np
from Bio.SeqUtils.ProtParamData import kd as KYTE_DOOLITTLE

from subloc.core.arrays import Array
from subloc.core.formats.sequences import ALPHABET, encode_residues

HYDROPATHY = np.array([KYTE_DOOLITTLE.get(letter, 0.0) for letter in ALPHABET])
C_TERMINAL_MOTIFS = {
    "peroxisomal import": re.compile(r"([SAC][KRH][LM]|SNL|KANL|SQL|PRL|SSL|THL|AKI)$"),
    "ER retention": re.compile(r"[KRHQSA][DENQ]EL$|[KRH][TVI]EL$|[KH]DEF$"),
    "ER retrieval": re.compile(r"KK..$|K.K..$"),
}
SIGNAL_SEARCH_LENGTH, SIGNAL_WINDOW, SIGNAL_HYDROPATHY = 35, 10, 2.2
MEMBRANE_WINDOW, MEMBRANE_HYDROPATHY = 19, 1.6
MAX_LISTED_SPANS = 4


def find_terminal_motifs(sequence: str) -> list[str]:
    found = ((name, pattern.search(sequence[-5:])) for name, pattern in C_TERMINAL_MOTIFS.items())
    return [f"C-terminal {match[0]} ({name})" for name, match in found if match]


def find_motifs(sequence: str) -> tuple[str, ...]:
    """Return a description of each match. Positions count from 1."""
    found = find_terminal_motifs(sequence)
    hydropathy = HYDROPATHY[encode_residues(sequence)]
    signal_spans = _find_hydrophobic_spans(
        hydropathy[:SIGNAL_SEARCH_LENGTH], SIGNAL_WINDOW, SIGNAL_HYDROPATHY
    )
    found += [f"hydrophobic N-terminal stretch {span}" for span in signal_spans[:1]]
    if spans := _find_hydrophobic_spans(hydropathy, MEMBRANE_WINDOW, MEMBRANE_HYDROPATHY):
        overflow = (
            f" and {len(spans) - MAX_LISTED_SPANS} more" if len(spans) > MAX_LISTED_SPANS else ""
        )
        found.append(f"membrane-spanning stretch {', '.join(spans[:MAX_LISTED_SPANS])}{overflow}")
    return tuple(found)


def compute_descriptors(sequence: str) -> Array:
    """Return composition and hydropathy features, which cover the whole sequence."""
    codes = encode_residues(sequence)
    hydropathy = HYDROPATHY[codes]
    segments = codes, codes[:30], codes[-30:]
    shares = [
        np.sqrt(np.bincount(segment, minlength=len(ALPHABET))[:-1] / len(segment))
        for segment in segments
    ]
    regions = hydropathy, hydropathy[:40], hydropathy[-40:], hydropathy[40:-40]
    peaks = [
        _compute_window_means(region, width).max(initial=0)
        for region in regions
        for width in (10, 19)
    ]
    basic = np.isin(codes, encode_residues("KR")).astype(float)
    spans = len(_find_hydrophobic_spans(hydropathy, MEMBRANE_WINDOW, MEMBRANE_HYDROPATHY))
    counts = [
        np.log(len(codes)),
        np.log1p(spans),
        *(_compute_window_means(basic, n).max(initial=0) for n in (6, 17)),
    ]
    matches = [bool(pattern.search(sequence[-5:])) for pattern in C_TERMINAL_MOTIFS.values()]
    return np.concatenate([*shares, peaks, counts, matches], dtype=np.float32)


def _compute_window_means(values: Array, width: int) -> Array:
    sums = np.concatenate([[0], values.cumsum()])
    return (sums[width:] - sums[:-width]) / width


def _find_hydrophobic_spans(hydropathy: Array, width: int, min_hydropathy: float) -> list[str]:
    """Return the most hydrophobic windows that do not overlap, as ranges of positions."""
    means = _compute_window_means(hydropathy, width)
    starts: list[int] = []
    for start in sorted(np.flatnonzero(means >= min_hydropathy).tolist(), key=lambda n: -means[n]):
        if all(abs(start - other) >= width for other in starts):
            starts.append(start)
    return [f"{start + 1}-{start + width}" for start in sorted(starts)]
