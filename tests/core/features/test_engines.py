import pandas as pd
import pytest

from subloc.core import FunctionalEmbedder, NetworkEmbedder
from subloc.core.errors import MissingDependencyError
from subloc.core.features import engines
from subloc.core.settings import FunctionalSettings, NetworkSettings


def build_edge_table(rows):
    return pd.DataFrame(rows, columns=["protein1", "protein2", "weight"])


def test_engines_without_gensim(monkeypatch):
    assert FunctionalEmbedder().fit([["a", "b"]]).engine_ == "gensim"
    monkeypatch.setattr(engines, "find_spec", lambda name: None)
    assert FunctionalEmbedder().fit([["a", "b"]]).engine_ == "subloc"
    with pytest.raises(MissingDependencyError, match=r'functional.engine = "gensim" needs gensim'):
        FunctionalEmbedder(FunctionalSettings(engine="gensim")).fit([["a", "b"]])
    with pytest.raises(
        MissingDependencyError, match=r"network.engine .* needs gensim and node2vec"
    ):
        NetworkEmbedder(NetworkSettings(engine="node2vec")).fit(build_edge_table([(0, 1, 1)]))
