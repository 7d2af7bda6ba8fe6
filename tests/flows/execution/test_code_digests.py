import inspect
import pkgutil
from annotationlib import Format, get_annotations
from importlib import import_module

import pytest

from subloc.flows import tasks
from subloc.flows.execution.code_digests import list_function_dependencies


def list_task_functions():
    for module_info in pkgutil.iter_modules(tasks.__path__, f"{tasks.__name__}."):
        module = import_module(module_info.name)
        for name, function in inspect.getmembers(module, inspect.isfunction):
            annotations = get_annotations(function, format=Format.STRING)
            if (
                function.__module__ == module.__name__
                and annotations.get("return") == "CacheContents"
            ):
                yield module.__name__, name


@pytest.mark.parametrize(
    ("module", "function", "included", "excluded"),
    [
        ("features", "embed_network", "features.skipgram", "classifiers.knn"),
        ("features", "encode_terms", "evaluation.protocols", "features.node2vec"),  # via a helper
        ("selection", "score_counts", "classifiers.knn", "features.node2vec"),
        ("baselines", "train_deeploc", "baselines.deeploc", "predictor.training"),  # local import
    ],
)
def test_dependencies_are_those_of_the_function(module, function, included, excluded):
    dependencies = list_function_dependencies(f"subloc.flows.tasks.{module}", function)
    assert f"subloc.core.{included}" in dependencies
    assert f"subloc.core.{excluded}" not in dependencies


def test_no_task_depends_on_database_or_progress_code():
    functions = list(list_task_functions())
    assert ("subloc.flows.tasks.selection", "score_counts") in functions
    excluded = {"subloc.storage.database", "subloc.flows.execution.progress"}
    for module, name in functions:
        assert not excluded & list_function_dependencies(module, name), name
