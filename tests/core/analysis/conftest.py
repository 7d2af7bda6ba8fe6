import pytest

from subloc.core.analysis.summaries import PredictedList
from subloc.core.queries.reader import QueryReader


@pytest.fixture(scope="session")
def predict_list(bundled_model):
    def predict_source(source, organism=None):
        request = QueryReader(bundled_model, organism).read_object(source)
        return PredictedList.from_request(bundled_model, request, sequence_only=False)

    return predict_source
