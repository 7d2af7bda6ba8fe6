"""A study's configuration, which defines the command line, the Prefect form and the cache keys."""

import os
from typing import Annotated, Any, Literal, NamedTuple, Self, get_args

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

ProtocolName = Literal["strict", "paper"]
FeatureSetName = Literal["one-hot", "functional", "network", "combined", "imported"]
ClassifierName = Literal["tree", "knn", "svm", "forest"]
BaselineName = Literal["largest-class", "neighbours", "blast", "predictor", "deeploc"]

_LOWERCASE = BeforeValidator(lambda name: name.strip().lower() if isinstance(name, str) else name)
_ABSOLUTE_IF_DIRECTORY = AfterValidator(
    lambda name: os.path.abspath(name) if os.path.isdir(name) else name
)
_DEDUPLICATED = AfterValidator(lambda names: tuple(dict.fromkeys(names)))


def _shorten_description(schema: dict[str, Any]) -> None:
    """Keep only a docstring's first paragraph, because the Prefect form describes each field."""
    schema["description"] = schema.get("description", "").partition("\n\n")[0]


class FrozenSettings(BaseModel):
    """Immutable settings. An unknown or invalid argument raises `pydantic.ValidationError`."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, json_schema_extra=_shorten_description
    )


class BenchmarkSettings(FrozenSettings):
    """The benchmark's length and redundancy filters, and the thresholds of a protein family."""

    min_length: int = Field(50, ge=1, description="Minimum sequence length, in residues.")
    max_length: int = Field(5000, ge=1, description="Maximum sequence length, in residues.")
    max_identity: float = Field(
        0.7, ge=0.3, le=1, description="Identity at which the shorter of two proteins is removed."
    )
    family_identity: float = Field(
        0.3, ge=0.2, le=1, description="Identity that joins two proteins into a family."
    )
    family_coverage: float = Field(
        0.5, ge=0.3, le=1, description="Minimum coverage of both sequences within a family."
    )


class FunctionalSettings(FrozenSettings):
    """The word2vec embedding of GO terms and KEGG pathways.

    Args:
        dimensions: Length of a term's vector.
        epochs: Training passes over the proteome.
        engine: "gensim", "subloc", or "auto" for gensim if it is installed.

    Raises:
        ValidationError: An argument is unknown or out of range.
    """

    dimensions: int = Field(256, ge=2, le=2048, description="Length of a term's vector.")
    epochs: int = Field(5, ge=1, le=1000, description="Passes over the proteome.")
    engine: Annotated[Literal["auto", "gensim", "subloc"], _LOWERCASE] = Field(
        "auto", description="`auto` is gensim where it is installed, else subloc's skip-gram."
    )


class NetworkSettings(FrozenSettings):
    """The node2vec embedding of the interaction network.

    Args:
        dimensions: Length of a protein's vector.
        walks: Random walks per protein.
        walk_length: Nodes per walk.
        window: Context window, in steps.
        epochs: Training passes over the walks.
        p: node2vec's return parameter.
        q: node2vec's in-out parameter.
        weighted: Whether to sample edges in proportion to their weight.
        sources: Names of the networks to merge; empty for all.
        engine: "subloc", or a reference implementation: "gensim" or "node2vec".

    Raises:
        ValidationError: An argument is unknown or out of range.
    """

    dimensions: int = Field(500, ge=2, le=2048, description="Length of a protein's vector.")
    walks: int = Field(10, ge=1, le=200, description="Random walks per protein.")
    walk_length: int = Field(80, ge=2, le=1000, description="Nodes per walk.")
    window: int = Field(10, ge=1, le=40, description="Context window, in steps.")
    epochs: int = Field(1, ge=1, le=100, description="Passes over the walks.")
    p: float = Field(1.0, ge=0.01, le=100, description="Return parameter; above 1, less often.")
    q: float = Field(1.0, ge=0.01, le=100, description="In-out parameter; above 1, more local.")
    weighted: bool = Field(False, description="Sample edges in proportion to their weight.")
    sources: tuple[str, ...] = Field(
        (), description="Networks to merge, such as `string`. Empty means all of the dataset's."
    )
    engine: Annotated[Literal["subloc", "gensim", "node2vec"], _LOWERCASE] = Field(
        "subloc", description="`gensim` and `node2vec` are the slower references."
    )


class SelectionSettings(FrozenSettings):
    """Feature selection with Boruta and mRMR."""

    boruta_rounds: int = Field(50, ge=10, le=1000, description="Maximum Boruta iterations.")
    mrmr_cut: float = Field(
        1.0, gt=0, le=3, description="mRMR discretizes at the mean ± this many standard deviations."
    )


class TrainingSettings(FrozenSettings):
    """The hyperparameters of SMOTE and the classifiers.

    Args:
        engine: "subloc", or the reference implementation "scikit-learn".
        smote_neighbours: Nearest neighbors that SMOTE samples from.
        knn_neighbours: Nearest neighbors in KNN.
        svm_c: The SVM's regularization parameter C.
        forest_trees: Trees in the random forest.

    Raises:
        ValidationError: An argument is unknown or out of range.
    """

    engine: Annotated[Literal["subloc", "scikit-learn"], _LOWERCASE] = Field(
        "subloc", description="`scikit-learn` is the slower reference."
    )
    smote_neighbours: int = Field(2, ge=1, le=50, description="Neighbors that SMOTE samples from.")
    knn_neighbours: int = Field(5, ge=1, le=50, description="Nearest neighbors in KNN.")
    svm_c: float = Field(1.0, gt=0, le=1000, description="The SVM's penalty for a margin error.")
    forest_trees: int = Field(100, ge=1, le=5000, description="Trees in the random forest.")


class BaselineSettings(FrozenSettings):
    """The baseline methods, which are scored on the same proteins and folds."""

    methods: Annotated[tuple[Annotated[BaselineName, _LOWERCASE], ...], _DEDUPLICATED] = Field(
        get_args(BaselineName), description="Methods to compare with. Empty means none."
    )
    tools: tuple[str, ...] = Field(
        (), description="Paths of other tools' results: DeepLoc 2's, or ids and locations."
    )
    deeploc_size: Annotated[Literal["small", "published"], _LOWERCASE] = Field(
        "small", description="`small` is the network that the paper ran; `published` needs a GPU."
    )
    deeploc_epochs: int = Field(20, ge=1, le=1000, description="Maximum DeepLoc epochs.")


class PredictorSettings(FrozenSettings):
    """The language model and the networks of the multi-label predictor.

    Args:
        checkpoint: ESM-2's Hugging Face name, NAME@REVISION, or a directory.
        folds: Networks in the ensemble, each with one fold of families held out.
        width: Units per layer.
        epochs: Training epochs; increased for a small dataset.

    Raises:
        ValidationError: An argument is unknown or out of range.
    """

    checkpoint: Annotated[str, _ABSOLUTE_IF_DIRECTORY] = Field(
        "facebook/esm2_t6_8M_UR50D",
        description="ESM-2: a Hugging Face name, NAME@REVISION, or a directory.",
    )
    folds: int = Field(6, ge=3, le=20, description="Networks, each with some families held out.")
    width: int = Field(128, ge=8, le=2048, description="Units in each layer.")
    epochs: int = Field(
        8, ge=1, le=1000, description="Training epochs; increased for a small dataset."
    )


class StudySize(NamedTuple):
    """The size parameters of a study, whose defaults a preset supplies."""

    class_cap: int
    folds: int
    refine: bool
    deeploc_residues: int


PRESETS = {
    "quick": StudySize(class_cap=300, folds=5, refine=False, deeploc_residues=100),
    "full": StudySize(class_cap=0, folds=10, refine=True, deeploc_residues=1000),
}


class Settings(FrozenSettings):
    """A study's settings.

    Args:
        preset: "quick" or "full". Supplies `class_cap`, `folds`, `refine` and `deeploc_residues`
            where they are None.
        dataset: A dataset directory or a bundled dataset's name; None for the default.
        seed: Seed of every random number generator.
        protocols: Evaluation protocols to run.
        features: Feature sets to compare.
        classifiers: Classifiers to compare.
        class_cap: Maximum proteins per class; 0 for no limit.
        folds: Cross-validation folds.
        refine: Whether to refine the search around the best feature count.
        deeploc_residues: Maximum residues per sequence for DeepLoc.
        step: Interval between scored feature counts; None for the default search.
        benchmark: Benchmark filters and family thresholds.
        functional: Settings of the term embedding.
        network: Settings of the network embedding.
        selection: Settings of Boruta and mRMR.
        training: Settings of SMOTE and the classifiers.
        baselines: Baseline methods.
        audit: Whether to run the leakage audit.
        predictor: Settings of the predictor.
        threads: CPU threads; None for all cores.
        device: PyTorch device, or "auto".
        scheduler: Address of a Dask scheduler; None to run locally.

    Raises:
        ValidationError: An argument is unknown or out of range, or `class_cap` is below `folds`.
    """

    preset: Annotated[Literal["quick", "full"], _LOWERCASE] = Field(
        "quick", description="`quick` takes minutes; `full` is the whole benchmark in 10 folds."
    )
    dataset: str | None = Field(
        None, description="A dataset's directory or name. Empty means the bundled human dataset."
    )
    seed: int = Field(0, ge=0, lt=2**31, description="Source of every random choice.")
    protocols: Annotated[tuple[Annotated[ProtocolName, _LOWERCASE], ...], _DEDUPLICATED] = Field(
        get_args(ProtocolName), min_length=1, description="Evaluation protocols to run."
    )
    features: Annotated[tuple[Annotated[FeatureSetName, _LOWERCASE], ...], _DEDUPLICATED] = Field(
        get_args(FeatureSetName), min_length=1, description="Feature sets to compare."
    )
    classifiers: Annotated[tuple[Annotated[ClassifierName, _LOWERCASE], ...], _DEDUPLICATED] = (
        Field(get_args(ClassifierName), min_length=1, description="Classifiers to compare.")
    )
    class_cap: int | None = Field(
        None, ge=0, description="Maximum proteins per class; 0 for all. Empty: the preset's."
    )
    folds: int | None = Field(
        None, ge=2, le=50, description="Cross-validation folds. Empty: the preset's."
    )
    refine: bool | None = Field(
        None, description="Refine the search around the best feature count. Empty: the preset's."
    )
    deeploc_residues: int | None = Field(
        None, ge=20, le=5000, description="Maximum residues for DeepLoc. Empty: the preset's."
    )
    step: int | None = Field(
        None, ge=1, description="Score every step-th feature count; 1 is the paper's whole sweep."
    )
    benchmark: BenchmarkSettings = BenchmarkSettings()
    functional: FunctionalSettings = FunctionalSettings()
    network: NetworkSettings = NetworkSettings()
    selection: SelectionSettings = SelectionSettings()
    training: TrainingSettings = TrainingSettings()
    baselines: BaselineSettings = BaselineSettings()
    audit: bool = Field(True, description="Remove the paper's leaks one by one, and score each.")
    predictor: PredictorSettings = PredictorSettings()
    threads: int | None = Field(None, ge=1, le=1024, description="Cores to use. Empty means all.")
    device: Annotated[str, _LOWERCASE] = Field(
        "auto",
        pattern=r"^(auto|cpu|mps|cuda(:\d+)?)$",
        description="PyTorch's device: `cpu`, `cuda`, `cuda:N` or `mps`. `auto` is CUDA if usable.",
    )
    scheduler: str | None = Field(
        None, description="Address of a Dask scheduler to run on, such as tcp://host:8786."
    )

    @model_validator(mode="after")
    def _check_class_cap(self) -> Self:
        if 0 < self.study_size.class_cap < self.study_size.folds:
            raise ValueError(f"class_cap must be 0 or at least the {self.study_size.folds} folds")
        return self

    @property
    def study_size(self) -> StudySize:
        """The preset's size parameters, overridden by those that are set explicitly."""
        overrides = self.model_dump(include=set(StudySize._fields), exclude_none=True)
        return PRESETS[self.preset]._replace(**overrides)

    @property
    def thread_count(self) -> int:
        """The number of threads to use: `threads`, or else every available core."""
        return self.threads or count_available_cores()


def count_available_cores() -> int:
    return os.process_cpu_count() or 1
