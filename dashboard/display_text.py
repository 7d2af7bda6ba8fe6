"""Display labels, descriptions and glossary entries that several pages use."""

from collections.abc import Mapping

import pandas as pd

CLASSIFIER_LABELS = {"tree": "Decision tree", "knn": "KNN", "svm": "SVM", "forest": "Random forest"}
"""By key of core's CLASSIFIERS, in display order. Figures omit a classifier without a label."""
FEATURE_SET_DESCRIPTIONS = {
    "one-hot": "a yes or no for each GO term and KEGG pathway",
    "functional": "the average of a protein's GO and KEGG terms, each learnt as a vector",
    "network": "a protein's position among its interaction partners, learnt as a vector",
    "combined": "functional and network side by side",
    "imported": "the numbers that were imported with the dataset",
}
PROTOCOL_LABELS = {"strict": "strict", "paper": "paper (optimistic)"}
PROTOCOL_DESCRIPTIONS = {
    "strict": "Each protein is tested by a model that saw neither it nor its sequence family, "
    "and terms that state a location or name an organelle are withheld.",
    "paper": "**Optimistic, and only for comparison with the publication.** GO terms that state "
    "the location are included, features are ranked on all proteins, and synthetic copies of test "
    "proteins are trained on. That order of SMOTE is our inference, not the paper's statement.",
}
MCC_DESCRIPTION = (
    "Matthews correlation coefficient: 1 is perfect and 0 is guessing, however uneven the classes."
)
BASELINE_LABELS = {
    "predictor": "subloc's predictor",
    "blast": "BLAST",
    "deeploc": "DeepLoc",
    "neighbours": "Partners' vote",
    "largest-class": "Largest class",
}
METHOD_LABELS = BASELINE_LABELS | {
    name: label + ", {features}" for name, label in CLASSIFIER_LABELS.items()
}
"""Templates for `format_method_names`, by the `classifier` column of a score table."""
EVIDENCE_DESCRIPTIONS = {
    "everything": "the sequence, the GO and KEGG terms, and any interaction partners",
    "no annotations": "the sequence and the interaction partners, but no GO or KEGG term",
    "borrowed from a homologue": "its own sequence, with a close relative's partners and terms",
    "sequence only": "nothing but the sequence",
    "human ortholog": "the prediction for the corresponding human protein",
}
CLASS_SYNONYMS = {"Vacuole": "lysosome", "Biological membrane": "cell membrane"}
PUBLISHED_MCC = 0.872
"""The score of Pan et al.'s final model, on their own 4,861 proteins."""


GLOSSARY = {
    "Curated location": "Where the dataset records a protein. The bundled one has only the most "
    "specific of UniProt's places, so a well-known one can be missing.",
    "Class": "One of the locations that a model chooses among. In the bundled ones, Vacuole is the "
    "lysosome or autophagosome, and Biological membrane is mostly the cell membrane.",
    "GO and KEGG terms": "The Gene Ontology's labels for what a protein does, and the pathways "
    "that KEGG lists it in.",
    "Partners": "The proteins that one is known to interact with. Together they make the network.",
    "Family": "Proteins that are joined by similar sequences. A fair test hides all of a family.",
    "Homologue": "A protein with a similar sequence.",
    "ESM-2": "A language model of proteins, which turns a sequence into numbers.",
    "Feature": "One number that describes a protein to a classifier.",
    "Fold": "A share of the proteins. Cross-validation hides each fold in turn, learns from the "
    "others, and tests on the hidden one.",
    "MCC": MCC_DESCRIPTION,
    "Classifiers": "A decision tree asks a series of questions, and a random forest lets many "
    "trees vote. KNN (k nearest neighbours) polls the most similar proteins. An SVM (support "
    "vector machine) draws boundaries between the classes.",
    "SMOTE": "A way to fill small classes for training, with blends of two real proteins.",
    "Boruta": "A test that keeps the terms which say more than shuffled copies of them do.",
    "mRMR": "Minimum redundancy, maximum relevance: the rule that puts the features in order.",
    "t-SNE": "A way to draw many features in two dimensions. Nearness counts; the axes, and the "
    "distances between islands, mean nothing.",
    "BLAST": "The usual search for similar sequences.",
    "Macro": "A mean over the classes, in which a rare one counts as much as a common one.",
    "Average precision": "How well the probabilities put a class's proteins first: 1 is perfect.",
}
COLUMN_DESCRIPTIONS = {
    "curated": "The dataset's own locations for the protein.",
    "evidence": "What the prediction rests on.",
    "out_of_fold": "Whether its family has labels, which were withheld for this prediction.",
    "held_out": "The class predicted while the protein's family was hidden.",
    "homologue": "A new sequence's closest known relative.",
    "identity": "The share of residues that equal the homologue's, where the two align.",
    "motifs": "Patterns that the sequence matches. They are not predictions.",
    "expected": "The proteins that a random list of this size would have there.",
    "corrected_p": "The p-value, corrected for testing every class.",
    "n_features": "How many of the top features were used.",
    "selected": "Whether only the top features were used.",
    "mcc": MCC_DESCRIPTION,
    "mcc_sd": "The standard deviation of the MCC over the folds.",
    "macro_f1": "The balance of precision and recall, averaged over the classes: 1 is perfect.",
    "calibration_error": "The mean gap between a stated probability and how often it came true.",
    "coverage": "The share of the proteins that the method has a prediction for.",
    "relevance": "What the feature says of the class on its own, in bits.",
    "threshold": "The probability from which a protein is placed in the class.",
}


def format_method_names(
    scores: pd.DataFrame, labels: Mapping[str, str] = METHOD_LABELS
) -> list[str]:
    """Return the display name of each row's method, from its `features` and `classifier`."""
    return [
        f"{classifier} (imported)"
        if features == "tool"
        else labels[classifier].format(features=features)
        for features, classifier in zip(scores["features"], scores["classifier"], strict=True)
    ]


def format_class_name(name: str) -> str:
    """Return the class name, followed by its common synonym if it has one."""
    return f"{name} ({CLASS_SYNONYMS[name]})" if name in CLASS_SYNONYMS else name
