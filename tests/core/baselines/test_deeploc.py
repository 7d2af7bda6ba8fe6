import numpy as np
import pytest
import torch
from sklearn.metrics import matthews_corrcoef

from subloc.core.baselines.deeploc import DeepLoc


def generate_motif_sequences(count, seed, length=40):
    rng = np.random.default_rng(seed)
    labels = np.arange(count) % 3
    motifs = ["MLLLLALLV", "MRRSRLRRS", "MDEDEPDEE"]
    suffixes = (rng.choice(list("ACDEFGHIKLMNPQRSTVWY"), rng.integers(15, length)) for _ in labels)
    return [motifs[n] + "".join(suffix) for n, suffix in zip(labels, suffixes, strict=True)], labels


@pytest.mark.parametrize(("size", "epochs"), [("small", 8), ("published", 4)])
def test_deeploc_learns_motif_but_not_shuffled_labels(size, epochs):
    torch.set_num_threads(1)
    (train, labels), (test, true_labels) = (
        generate_motif_sequences(300, 0),
        generate_motif_sequences(600, 1),
    )
    model = DeepLoc(size, residues=24, epochs=epochs)
    assert matthews_corrcoef(true_labels, model.fit(train, labels).predict(test)) > 0.9
    shuffled = np.random.default_rng(0).permutation([*labels, *true_labels])
    predicted = model.fit(train, shuffled[:300]).predict(test)
    assert abs(matthews_corrcoef(shuffled[300:], predicted)) < 0.1


def test_deeploc_early_stopping_is_reproducible():
    sequences, _ = generate_motif_sequences(100, 0)
    noise = np.random.default_rng(0).integers(3, size=100)
    first, repeated = (DeepLoc(epochs=200, residues=20).fit(sequences, noise) for _ in range(2))
    assert len(first.losses_) < 200
    assert first.losses_ == repeated.losses_
