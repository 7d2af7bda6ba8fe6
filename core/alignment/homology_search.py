"""Built-in search for a sequence's closest homolog in a proteome. Needs no external program."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyopal
from Bio.Align import PairwiseAligner, substitution_matrices
from numpy.lib.stride_tricks import sliding_window_view

from subloc.core.arrays import Array
from subloc.core.formats.sequences import ALPHABET, encode_residues

KMER_LENGTH = 5
CANDIDATE_COUNT = 12
MAX_KMER_OCCURRENCES = 300
DIAGONAL_BAND_WIDTH = 16
SCAN_BATCH_SIZE = 200
SEGMENT_COUNT, SEGMENT_LENGTH = 4, 600
"""Alignment time is quadratic, so a long query is aligned in segments that include its ends."""
SUBSTITUTION_MATRIX, GAP_OPEN, GAP_EXTEND = "BLOSUM62", 12, 1
MIN_ALIGNMENT_SCORE = 90
"""Corresponds to an E-value of about 0.001 in a proteome."""


class HomologyHit(NamedTuple):
    """The best alignment of a query to a protein of the proteome."""

    target_index: int
    """The target's index in the proteome."""
    identity: float
    query_coverage: float
    target_coverage: float
    ends_differ: bool
    """Whether one sequence extends past the other's end, as after truncation or with a tag."""


class HomologySearch:
    """Smith-Waterman search over candidates selected by shared k-mers and ESM-2 similarity."""

    def __init__(self, sequences: Sequence[str], embeddings: Array) -> None:
        self._sequences = sequences
        self._embeddings = embeddings
        self._offsets = np.cumsum([0, *(len(sequence) + 1 for sequence in sequences)])
        self._scoring_aligner = pyopal.Aligner(
            SUBSTITUTION_MATRIX, gap_open=GAP_OPEN, gap_extend=GAP_EXTEND
        )
        # Opal scores faster, but needs six times the memory for a traceback.
        self._traceback_aligner = PairwiseAligner(
            mode="local",
            substitution_matrix=substitution_matrices.load(SUBSTITUTION_MATRIX),
            open_gap_score=-GAP_OPEN,
            extend_gap_score=-GAP_EXTEND,
        )

    def find_best_hits(
        self, sequences: Sequence[str], embeddings: Array
    ) -> list[HomologyHit | None]:
        """Return each sequence's best hit, or None if no alignment reaches the minimum score.

        `embeddings` has a row for each sequence. Each call scans the proteome, so batch queries.
        """
        kmer_index = self._build_kmer_index(_encode_kmers("X".join(sequences)))
        candidates = (
            dict.fromkeys([*self._find_kmer_candidates(sequence, kmer_index), *similar_rows])
            for sequence, similar_rows in zip(
                sequences, self._find_embedding_candidates(embeddings), strict=True
            )
        )
        return list(map(self._align_candidates, sequences, map(list, candidates), strict=False))

    def _find_embedding_candidates(self, embeddings: Array) -> list[list[int]]:
        """Return, for each query, the proteome rows with the highest cosine similarity.

        The proteome's embeddings are converted from bytes to floats in batches, to limit memory.
        """
        queries, cosines = np.asarray(embeddings, np.float32), []
        for start in range(0, len(self._embeddings), SCAN_BATCH_SIZE):
            targets = self._embeddings[start : start + SCAN_BATCH_SIZE].astype(np.float32)
            cosines.append(queries @ targets.T / np.maximum(np.linalg.norm(targets, axis=1), 1e-9))
        return [np.argsort(-row)[:CANDIDATE_COUNT].tolist() for row in np.hstack(cosines)]

    def _align_candidates(self, sequence: str, rows: list[int]) -> HomologyHit | None:
        """Return the best alignment of `sequence` to the proteins in `rows`, or None."""
        segment_length = (
            len(sequence) if len(sequence) <= SEGMENT_COUNT * SEGMENT_LENGTH else SEGMENT_LENGTH
        )
        starts = np.linspace(0, len(sequence) - segment_length, SEGMENT_COUNT, dtype=int).tolist()
        segments = {
            start: _normalize_residues(sequence[start : start + segment_length]) for start in starts
        }
        targets = [_normalize_residues(self._sequences[row]) for row in rows]
        segment_hits = [
            self._scoring_aligner.align(segment, pyopal.Database(targets), mode="end")
            for segment in segments.values()
        ]
        scores = np.sum([[hit.score for hit in hits] for hits in segment_hits], axis=0)
        # A truncated protein's parent may tie with a longer homolog: prefer the closer length.
        best_index = max(
            range(len(rows)),
            key=lambda index: (scores[index], -abs(len(targets[index]) - len(sequence))),
        )
        target, spans, match_count, column_count = targets[best_index], [], 0, 0
        for (start, segment), hits in zip(segments.items(), segment_hits, strict=True):
            if hits[best_index].score >= MIN_ALIGNMENT_SCORE:
                stop = hits[best_index].target_end + 1
                offset = max(stop - 3 * segment_length, 0)
                alignment = self._traceback_aligner.align(
                    segment.decode(), target[offset:stop].decode()
                )[0]
                spans += list(alignment.coordinates.T[[0, -1]] + (start, offset))
                match_count += alignment.counts().identities
                column_count += alignment.length
        if not spans:
            return None
        span_starts, span_ends = np.min(spans, axis=0), np.max(spans, axis=0)
        lengths, aligned_lengths = np.array([len(sequence), len(target)]), span_ends - span_starts
        # Between a long protein's segments, a difference in length counts as a gap.
        length_ratio = min(aligned_lengths) / max(aligned_lengths) if len(spans) > 2 else 1
        identity = match_count / column_count * length_ratio
        ends_differ = np.ptp(span_starts) or np.ptp(lengths - span_ends) or max(span_starts) > 10
        query_coverage, target_coverage = (aligned_lengths / lengths).tolist()
        return HomologyHit(
            rows[best_index], float(identity), query_coverage, target_coverage, bool(ends_differ)
        )

    def _build_kmer_index(self, kmers: Array) -> Array:
        """Return the proteome's occurrences of `kmers`, as sorted `kmer << 32 | position` values.

        An index of all k-mers would save little time, and take 60 MB.
        """
        is_query_kmer, entries = np.zeros(len(ALPHABET) ** KMER_LENGTH, bool), []
        is_query_kmer[kmers] = True
        for start in range(0, len(self._sequences), SCAN_BATCH_SIZE):
            target_kmers = _encode_kmers("X".join(self._sequences[start : start + SCAN_BATCH_SIZE]))
            positions = np.flatnonzero(is_query_kmer.take(target_kmers))
            entries.append(
                target_kmers[positions].astype(np.int64) << 32 | (positions + self._offsets[start])
            )
        return np.sort(np.concatenate(entries))

    def _find_kmer_candidates(self, sequence: str, kmer_index: Array) -> list[int]:
        """Return the rows that share the most k-mers with `sequence` in a diagonal band."""
        kmers = _encode_kmers(sequence).astype(np.int64)
        starts = np.searchsorted(kmer_index, kmers << 32)
        counts = np.searchsorted(kmer_index, (kmers + 1) << 32) - starts
        counts[counts > MAX_KMER_OCCURRENCES] = 0
        occurrence_offsets = np.arange(counts.sum()) - np.repeat(counts.cumsum() - counts, counts)
        positions = kmer_index[np.repeat(starts, counts) + occurrence_offsets] & 0xFFFFFFFF
        rows = np.searchsorted(self._offsets, positions, side="right") - 1
        diagonals = positions - self._offsets[rows] - np.repeat(np.arange(len(kmers)), counts)
        bands, shared_counts = np.unique(
            rows << 32 | (diagonals + len(sequence)) // DIAGONAL_BAND_WIDTH, return_counts=True
        )
        ranked = bands[np.argsort(-shared_counts, kind="stable")[: 20 * CANDIDATE_COUNT]] >> 32
        return list(dict.fromkeys(ranked.tolist()))[:CANDIDATE_COUNT]


def _encode_kmers(sequence: str) -> Array:
    """Return an integer code for the k-mer at each position of `sequence`."""
    codes = encode_residues(sequence.ljust(KMER_LENGTH, "X"))
    kmers = np.zeros(len(codes) - KMER_LENGTH + 1, np.int32)
    for column in sliding_window_view(codes, KMER_LENGTH).T:
        kmers *= len(ALPHABET)
        kmers += column
    return kmers


def _normalize_residues(sequence: str) -> bytes:
    """Return `sequence` as bytes, with each letter outside `ALPHABET` replaced by X."""
    return np.frombuffer(ALPHABET.encode(), np.uint8)[encode_residues(sequence)].tobytes()
