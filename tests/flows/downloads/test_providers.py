"""`subloc fetch` against a local mock of the providers' servers, with injected faults."""

import gzip
import hashlib
import threading
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from time import time
from types import SimpleNamespace

import pandas as pd
import pytest

from subloc.core.datasets.dataset import Dataset
from subloc.core.errors import DownloadError, InputError
from subloc.core.importers.settings import FetchSettings, ImportSettings
from subloc.flows.downloads import downloader
from subloc.flows.downloads.providers import fetch_and_import

PAGE_SIZE = 2
LINKS_FILE = "10090.protein.links.v12.5.txt.gz"
HEADER = (
    "Entry\tEntry Name\tProtein names\tGene Names (primary)\tGene Names (synonym)\t"
    "Gene Names (ordered locus)\tSequence\tSubcellular location [CC]\tGene Ontology IDs\t"
    "GeneID\tSTRING\tKEGG\n"
)
ROWS = [
    f"Q0000{index}\tP{index}_MOUSE\tProtein {index}\tGen{index}\t\t\t{'MKV' * (index + 1)}\t"
    "SUBCELLULAR LOCATION: Nucleus.\tGO:0000002\t"
    f"{index + 10};\t10090.ENSMUSP{index};\tmmu:{index + 10};\n"
    for index in range(5)
]
FILES = {
    "go-basic.obo": "data-version: releases/2026-12-01\n\n[Term]\nid: GO:0000002\nname: two\n"
    "namespace: biological_process\n\n[Typedef]\nid: part_of\n",
    "MOUSE-uniprot.gaf.gz": "!date-generated: 2026-12-02\n"
    "UniProtKB\tQ00001\tGen1\tenables\tGO:0000001\tR\tIDA\t\tF" + "\t" * 8 + "\n",
    LINKS_FILE: "protein1 protein2 combined_score\n"
    "10090.ENSMUSP0 10090.ENSMUSP1 900\n10090.ENSMUSP0 10090.ENSMUSP2 500\n",
    "10090.protein.aliases.v12.5.txt.gz": "#string_protein_id\talias\tsource\n"
    + "".join(f"10090.ENSMUSP{index}\tQ0000{index}\tUniProt_AC\n" for index in range(5)),
    "mmu": "mmu:12\tpath:mmu00010\n",
}


class ProviderHandler(BaseHTTPRequestHandler):
    """Serves FILES and pages of ROWS. Each function in `server.faults` alters one response."""

    def do_GET(self):
        path, _, query = self.path.partition("?")
        name, offset = path.rsplit("/", 1)[-1], int(query.partition("cursor=")[2] or 0)
        self.server.requested_names.append(name)
        self.server.queries.append(query)
        status, headers = (200 if name in (*FILES, "search") else 404), {}
        body = FILES.get(name, "").encode()
        if name == "search":
            body = "".join([HEADER, *ROWS[offset : offset + PAGE_SIZE]]).encode()
            headers = {"x-total-results": len(ROWS), "x-uniprot-release": "2026_05"}
            if offset + PAGE_SIZE < len(ROWS):
                url = f"{self.server.url}{path}?fields=accession,id&cursor={offset + PAGE_SIZE}"
                headers["Link"] = f'<{url}>; rel="next"'
        body = gzip.compress(body, mtime=0) if name.endswith(".gz") else body
        response = SimpleNamespace(status=status, headers=headers, body=body, unsent_bytes=0)
        if faults := self.server.faults.get(name):
            faults.pop(0)(response)
        self.send_response(response.status)
        response.headers["Content-Length"] = len(response.body) + response.unsent_bytes
        for header, value in response.headers.items():
            self.send_header(header, str(value))
        self.end_headers()
        self.wfile.write(response.body)

    def log_message(self, *arguments):
        pass


def build_fault(headers=None, **attributes):
    """Return a function that overrides a response's `headers` and other `attributes`."""

    def apply_fault(response):
        vars(response).update(attributes)
        response.headers.update(headers or {})

    return apply_fault


def truncate_body(response):
    response.body = response.body[:-9]


@pytest.fixture
def server(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), ProviderHandler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.requested_names, server.faults, server.retry_delays = [], {}, []
        server.queries = []
        server.urls = {f"{name}_url": server.url for name in ("uniprot", "string", "go", "kegg")}
        monkeypatch.setattr(downloader, "time", SimpleNamespace(sleep=server.retry_delays.append))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def fetch_mouse(server, tmp_path):
    def fetch_taxon(taxon=10090, **options):
        settings = FetchSettings(taxon=taxon, **server.urls, **options)
        fetch_and_import(tmp_path / "mouse", settings, print)
        return Dataset(tmp_path / "mouse")

    return fetch_taxon


def test_fetch_command_follows_pages_and_records_sources(server, empty_cli, tmp_path):
    mirrors = "".join(f'{name} = "{url}"\n' for name, url in server.urls.items())
    (tmp_path / "mirror.toml").write_text(f"{mirrors}min_score = 700\n")
    empty_cli.env["no_proxy"] = "127.0.0.1"
    process = empty_cli(
        "fetch", "--taxon", 10090, tmp_path / "mouse", "--config", tmp_path / "mirror.toml"
    )
    assert process.returncode == 0, process.stderr
    mouse = Dataset(tmp_path / "mouse")
    assert (len(mouse.labels), len(mouse.edges()), mouse.unrecognized_files) == (5, 1, [])
    assert mouse.terms.drop(columns="name").to_numpy().tolist() == [["Q00001", "GO:0000001", "MF"]]
    assert server.requested_names.count("search") == 3
    assert "mmu" not in server.requested_names
    sources = pd.read_csv(mouse.directory / "sources.tsv", sep="\t", dtype=str).set_index("file")
    expected_releases = ["2026_05", "releases/2026-12-01", "2026-12-02", "12.5", "12.5"]
    assert sources["release"].tolist() == expected_releases
    expected_digest = hashlib.sha256(FILES["go-basic.obo"].encode()).hexdigest()
    assert sources["sha256"]["go-basic.obo"] == expected_digest


def test_fetch_with_kegg_and_without_gaf_uses_uniprot_terms(server, fetch_mouse):
    server.faults = {"MOUSE-uniprot.gaf.gz": [build_fault(status=404)]}
    terms = fetch_mouse(kegg=True).terms
    assert terms["term"].value_counts().to_dict() == {"GO:0000002": 5, "mmu00010": 1}
    assert set(terms["aspect"]) == {"BP", "KEGG"}


def serve_uniprot_table(server, header, rows):
    headers = {"x-total-results": len(rows), "Link": ""}
    server.faults["search"] = [build_fault(headers, body="".join([header, *rows]).encode())]


def test_fetch_keeps_all_gene_names_and_cross_references(server, fetch_mouse):
    references = (
        '\tORF7\t"ENSMUST00000000001.4; ENSMUSP00000000001.3; ENSMUSG00000000001.5. [Q00000-1]";'
        '"ENSMUST00000000002.1; ENSMUSP00000000002.1; ENSMUSG00000000002.1.";'
        '\t"NP_000001.1; NM_000001.2.";\n'
    )
    rows = [ROWS[0].replace("Gen0", "Hba1; Hba2").replace("\n", references)]
    rows += [row.replace("\n", "\t\t\t\n") for row in ROWS[1:]]
    serve_uniprot_table(server, HEADER.replace("\n", "\tGene Names (ORF)\tEnsembl\tRefSeq\n"), rows)
    names = ["Hba1", "Hba2", "ORF7", "ENSMUSG00000000001", "ENSMUSG00000000002", "NM_000001"]
    assert {match.accession for match in fetch_mouse().identifiers.resolve(names)} == {"Q00000"}
    assert {"gene_orf", "xref_ensembl_full", "xref_refseq_full"} <= set(
        server.queries[0].split(",")
    )


@pytest.mark.parametrize("taxon", [83333, 1423])
def test_fetch_classifies_bacterial_and_new_locations(server, fetch_mouse, taxon):
    locations = [
        "Cytoplasm, nucleoid",
        "Plastid stroma. Plastid, chloroplast",
        "Nucleus, new body",
        "New organelle {ECO:0000269|PubMed:1}",
        "Found in most cells",
    ]
    rows = [row.replace("Nucleus", text) for row, text in zip(ROWS, locations, strict=True)]
    serve_uniprot_table(server, HEADER, rows)
    expected = ["Cytoplasm", "Plastid", "Nucleus", "New organelle"]
    assert fetch_mouse(taxon).labels["class"].tolist() == expected


@pytest.mark.parametrize("name", [LINKS_FILE, LINKS_FILE.replace("links", "aliases")])
def test_fetch_without_string_creates_dataset_without_network(server, fetch_mouse, name):
    server.faults = {name: [build_fault(status=404)]}
    mouse = fetch_mouse()
    assert (len(mouse.labels), mouse.networks) == (5, {})
    assert mouse.read_import_report()["outcome"].str.contains("has no network").any()


def test_fetch_species_taxon_names_reference_strain(server, fetch_mouse):
    with pytest.raises(InputError, match=r"only 5 reviewed.*`taxon` 559292"):
        fetch_mouse(4932)
    assert set(server.requested_names) == {"search"}


def test_fetch_failure_with_few_proteins_names_taxon_as_cause(server, fetch_mouse):
    gaf = FILES["MOUSE-uniprot.gaf.gz"].replace("Q00001", "Q99999").encode()
    server.faults = {"MOUSE-uniprot.gaf.gz": [build_fault(body=gzip.compress(gaf))]}
    with pytest.raises(InputError, match=r"only 5 reviewed.*strain") as raised:
        fetch_mouse(1423)
    assert "`sequences`" not in str(raised.value)


def test_transient_faults_are_retried_with_backoff(server, fetch_mouse):
    retry_date = formatdate(time() + 60, usegmt=True)
    server.faults = {
        "search": [
            build_fault({"Retry-After": 7}, status=429),
            build_fault(unsent_bytes=50),
            build_fault(status=503),
        ],
        "go-basic.obo": [build_fault({"Retry-After": retry_date}, status=503)],
        "MOUSE-uniprot.gaf.gz": [truncate_body, build_fault(body=b"<html>Maintenance</html>")],
    }
    assert len(fetch_mouse().proteins) == 5
    assert server.retry_delays == [7, 2, 4, pytest.approx(59, abs=5), 1, 2]


def test_taxon_without_proteins_is_input_error(server, fetch_mouse, tmp_path):
    server.faults = {
        "search": [build_fault({"x-total-results": 0, "Link": ""}, body=HEADER.encode())]
    }
    with pytest.raises(InputError, match="no reviewed"):
        fetch_mouse()
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("name", "faults", "message"),
    [
        ("search", [build_fault({"Link": ""})], "sent 2 of 5"),
        ("search", [build_fault({"x-uniprot-release": "2026_04"})], "2026_04 and 2026_05"),
        ("search", [build_fault(body=(HEADER + ROWS[0][:30]).encode())], "truncated"),
        ("search", [build_fault(body=b"<html>")] * 6, "6 attempts: the response is an HTML page"),
        ("search", [build_fault(status=400)], "returned 400"),
        ("search", [build_fault({"Retry-After": 7200}, status=429)], "delay of 120 minutes"),
        ("go-basic.obo", [build_fault(body=b"[Term]\nid: GO:1\n")], "truncated"),
        (LINKS_FILE, [truncate_body] * 6, "truncated"),
    ],
    ids=lambda value: value if isinstance(value, str) else f"{len(value)}x",
)
def test_permanent_fault_raises_and_leaves_no_files(
    server, fetch_mouse, tmp_path, name, faults, message
):
    server.faults = {name: list(faults)}
    with pytest.raises(DownloadError, match=message):
        fetch_mouse()
    assert not list(tmp_path.iterdir())


@pytest.mark.usefixtures("prefect_server")
def test_dataset_flows_write_named_datasets_to_workspace(server, tmp_path, monkeypatch):
    from subloc.flows.datasets import fetch_dataset, import_dataset

    monkeypatch.setenv("SUBLOC_HOME", str(tmp_path))
    mouse = fetch_dataset("mouse", FetchSettings(taxon=10090, **server.urls))
    (tmp_path / "labels.csv").write_text("gene,label\nGen1,Bud neck\nGen2,Bud tip\n")
    import_dataset("custom", ImportSettings(base=mouse, labels=str(tmp_path / "labels.csv")))
    custom = Dataset(tmp_path / "datasets" / "custom")
    assert (custom.labels["class"].tolist(), len(custom.edges())) == (["Bud neck", "Bud tip"], 2)
