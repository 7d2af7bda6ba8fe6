"""The predictor's score on the HOU test set, an ablation of its inputs, and its speed.

Usage: python -m benchmarks.predictor hou DIRECTORY | inputs | speed
DIRECTORY has train.tsv, test.fasta.gz and test_labels_half.tsv; docs/results.md says what they are.
"""

import io
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score, f1_score, matthews_corrcoef

from subloc.core.alignment.mmseqs import compute_similarity
from subloc.core.datasets.dataset import Dataset
from subloc.core.evaluation.benchmark import build_benchmark
from subloc.core.predictor.inputs import FUSED, INPUTS
from subloc.core.predictor.network import compute_logits
from subloc.core.settings import BenchmarkSettings
from subloc.storage.models import find_model

SUBLOC_COMMAND = [sys.executable, "-P", "-m", "subloc.flows.cli.main"]


def evaluate_hou(directory: str) -> None:
    """Print macro F1. Training uses the command line, so the model sees only train.tsv's labels."""
    test_labels = pd.read_csv(
        Path(directory, "test_labels_half.tsv"), sep="\t", index_col="uniprot_id"
    )
    for level in test_labels:
        label_options = ["--labels", f"{directory}/train.tsv", "--label-column", level]
        subprocess.run(
            [*SUBLOC_COMMAND, "train", *label_options, "--name", f"hou-{level}"], check=True
        )
        for options in ([], ["--sequence-only"]):
            command = [
                *SUBLOC_COMMAND,
                "predict",
                f"{directory}/test.fasta.gz",
                "--model",
                f"hou-{level}",
            ]
            output = subprocess.check_output([*command, *options], text=True)
            predicted = pd.read_csv(io.StringIO(output), sep="\t", index_col="query")["locations"]
            expected = test_labels[level].str.get_dummies(";")
            predicted = predicted.str.get_dummies("|").reindex_like(expected).fillna(0).astype(int)
            print(
                level,
                *options,
                f"macro F1 {f1_score(expected, predicted, average='macro'):.3f}",
                flush=True,
            )


def ablate_inputs() -> None:
    """Print the bundled fused networks' scores on held-out families, for subsets of the inputs."""
    model, human = find_model("bundled"), Dataset()
    benchmark_labels = build_benchmark(
        human, compute_similarity(human, threads=1), BenchmarkSettings()
    ).labels
    labels, proteome = model.targets.labels, model.proteome
    input_subsets = {"all": list(INPUTS)} | {f"only {name}": [name] for name in INPUTS}
    input_subsets |= {
        f"without {name}": [other for other in INPUTS if other != name] for name in INPUTS
    }
    logits = {title: np.zeros(labels.shape) for title in input_subsets}
    for fold, training_labels in enumerate(model.inference.training_labels):
        rows = np.flatnonzero(model.proteins["fold"] == fold)
        fold_inputs = proteome.build_own_inputs(rows, training_labels)
        weights = model.networks[fold].weights[FUSED]
        for title, names in input_subsets.items():
            logits[title][rows] = compute_logits(
                weights, {name: fold_inputs[name] for name in names}
            )
    is_labeled = labels.any(axis=1)
    for title, values in logits.items():
        top_classes = pd.DataFrame(values, model.proteins.index, model.classes).idxmax(axis=1)
        precision = average_precision_score(labels[is_labeled], values[is_labeled])
        mcc = matthews_corrcoef(benchmark_labels, top_classes[benchmark_labels.index])
        print(f"{title}: average precision {precision:.3f}, MCC {mcc:.3f}")


def measure_speed() -> None:
    """Time commands in an empty workspace. New sequences are known ones with 10% substitutions."""
    proteins, rng = Dataset().proteins, np.random.default_rng(0)

    def build_mutated_fasta(count: int) -> str:
        records = []
        for index, sequence in enumerate(proteins["sequence"].sample(count, random_state=1)):
            residues = np.array(list(sequence))
            is_mutated = rng.random(len(residues)) < 0.1
            residues[is_mutated] = rng.choice(list("ACDEFGHIKLMNPQRSTVWY"), is_mutated.sum())
            records.append(f">new{index}\n{''.join(residues)}\n")
        return "".join(records)

    workloads = {
        "1 id": "TP53",
        "20,000 ids": "\n".join(proteins["symbol"][proteins["symbol"] != ""][:20_000]),
        "1 new sequence": build_mutated_fasta(1),
        "600 new sequences": build_mutated_fasta(600),
    }
    with tempfile.TemporaryDirectory() as home:
        for title, text in workloads.items():
            Path(home, "queries").write_text(text)
            start_time = time.perf_counter()
            command = [*SUBLOC_COMMAND, "predict", f"{home}/queries", "--output", os.devnull]
            process = subprocess.Popen(command, env=os.environ | {"SUBLOC_HOME": home})
            _, status, usage = os.wait4(process.pid, 0)
            assert status == 0
            print(
                f"{title}: {time.perf_counter() - start_time:.2f} s, {usage.ru_maxrss / 1e6:.2f} GB"
            )


if __name__ == "__main__":
    {"hou": evaluate_hou, "inputs": ablate_inputs, "speed": measure_speed}[sys.argv[1]](
        *sys.argv[2:]
    )
