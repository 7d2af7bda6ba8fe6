"""The registry of the predictor's inputs, and the kinds of evidence that a prediction can use.

To add an input, write its builder in input_builder.py and add an entry to INPUTS. Training,
storage, inference and explanations follow the registry. Then retrain the bundled model with
`subloc bundle`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # the builders import scikit-learn, which inference does not need
    from scipy import sparse

    from subloc.core.features.quantization import QuantizedMatrix
    from subloc.core.predictor.input_builder import InputBuilder

SEQUENCE, FUNCTION, PARTNERS = "sequence", "function", "partners"


@dataclass(frozen=True)
class PredictorInput:
    """One input layer. A protein lacks the input if its row of values is all zeros."""

    name: str
    """Its key in model files. It must differ from the part names in storage/model_format.py."""
    label: str
    """Its name in explanations."""
    dataset_parts: tuple[str, ...]
    """Prefixes of the dataset files that the builder reads, for the cache key."""
    build_matrix: Callable[[InputBuilder], QuantizedMatrix | None] | None = None
    """For an input of features. It returns None if the dataset lacks the files."""
    build_graphs: Callable[[InputBuilder], list[sparse.csr_array]] | None = None
    """For an input of neighbors' labels. Each graph is an upper triangle."""
    downweight_hubs: bool = False
    is_annotation: bool = False
    """Whether the evidence `no annotations` excludes it."""


INPUTS = {
    each.name: each
    for each in (
        # It has no builder: it is the one input that is also computed for a new sequence.
        PredictorInput(SEQUENCE, "Sequence", ("esm",)),
        PredictorInput(
            "network",
            "Place in the network",
            ("network",),
            build_matrix=lambda builder: builder.build_network_matrix(),
        ),
        PredictorInput(
            FUNCTION,
            "GO and KEGG terms",
            ("go", "kegg"),
            build_matrix=lambda builder: builder.build_function_matrix(),
            is_annotation=True,
        ),
        PredictorInput(
            PARTNERS,
            "Partners' locations",
            ("network",),
            build_graphs=lambda builder: builder.build_partner_graphs(),
            downweight_hubs=True,
        ),
        PredictorInput(
            "homologues",
            "Distant homologues' locations",
            (),
            build_graphs=lambda builder: builder.build_homology_graphs(),
        ),
    )
}

FUSED, STUDENT = "fused", "student"
"""Each fold has a network over all inputs, and a student of it that reads only the sequence."""


@dataclass(frozen=True)
class EvidenceKind:
    """A set of inputs with a calibration of its own."""

    input_names: tuple[str, ...]
    network: str = FUSED


EVERYTHING, NO_ANNOTATIONS = "everything", "no annotations"
BORROWED, SEQUENCE_ONLY = "borrowed from a homologue", "sequence only"
EVIDENCE_KINDS = {
    EVERYTHING: EvidenceKind(tuple(INPUTS)),
    NO_ANNOTATIONS: EvidenceKind(tuple(n for n in INPUTS if not INPUTS[n].is_annotation)),
    BORROWED: EvidenceKind(tuple(INPUTS)),
    SEQUENCE_ONLY: EvidenceKind((SEQUENCE,), STUDENT),
}

MIN_DONOR_IDENTITY, MIN_DONOR_COVERAGE = 0.5, 0.5
"""How similar a homolog must be, over both sequences, to donate its other inputs."""
