import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from subloc.core.predictor.motifs import compute_descriptors, find_motifs


@pytest.mark.parametrize(
    ("accession", "expected_prefixes"),
    [
        pytest.param("Q15067", ["C-terminal SKL (peroxisomal import)"], id="ACOX1"),
        pytest.param(
            "P11021",
            ["C-terminal KDEL (ER retention)", "hydrophobic N-terminal", "membrane"],
            id="BiP",
        ),
        pytest.param(
            "P27824", ["hydrophobic N-terminal", "membrane-spanning stretch 48"], id="calnexin"
        ),
        pytest.param("P04637", [], id="p53"),
    ],
)
def test_find_motifs_returns_expected_matches(human, accession, expected_prefixes):
    motifs = find_motifs(human.proteins["sequence"][accession])
    assert len(motifs) == len(expected_prefixes), motifs
    assert all(map(str.startswith, motifs, expected_prefixes, strict=True)), motifs


@given(sequence=st.text("ACDEFGHIKLMNPQRSTVWYXUBJ", min_size=1, max_size=120))
def test_descriptors_are_finite_for_any_sequence(sequence):
    descriptors = compute_descriptors(sequence)
    assert descriptors.shape == compute_descriptors("M").shape
    assert np.isfinite(descriptors).all()
