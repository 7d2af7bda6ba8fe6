"""Download of an organism's data from UniProt, the GO Consortium, KEGG and STRING."""

import gzip
import re
import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import httpx
import pandas as pd

from subloc.core.datasets.organisms import get_organism
from subloc.core.errors import DownloadError, InputError
from subloc.core.formats.atomic_write import create_directory_atomically
from subloc.core.importers.builder import DatasetDraft, build_dataset
from subloc.core.importers.report import ImportReport
from subloc.core.importers.settings import FetchSettings, ImportSettings
from subloc.core.version import VERSION
from subloc.flows.downloads.downloader import Downloader, RemoteFileNotFoundError
from subloc.storage.datasets import write_dataset

TIMEOUT_SECONDS = 120
UNIPROT_PAGE_SIZE = 500
UNIPROT_FIELDS = (
    "accession,id,protein_name,gene_primary,gene_synonym,gene_oln,gene_orf,sequence,"
    "cc_subcellular_location,go_id,xref_geneid,xref_string,xref_kegg,"
    "xref_ensembl_full,xref_refseq_full"  # the short forms have only each reference's first id
)
MIN_PROTEOME_SIZE = 1000
"""A taxon with fewer reviewed proteins may be a species whose proteome is under a strain."""
# Each pattern captures a provider's identifier of the organism from a cell of the UniProt table.
ORGANISM_MNEMONIC_PATTERN = r"\t\w+_([A-Z\d]+)\t"
KEGG_CODE_PATTERN = r"\t([a-z]{3,4}):\S+;"
STRING_TAXON_PATTERN = r"\t(\d+)\.[A-Za-z]\S*;"


def fetch_and_import(
    output_directory: Path, settings: FetchSettings, report_progress: Callable[[str], None]
) -> ImportReport:
    """Download the data of `settings.taxon`, and atomically create a dataset from it.

    Raises:
        DownloadError: If a download fails or is incomplete.
        InputError: If `output_directory` is not empty, or the providers have no data for the taxon.
    """
    headers = {"User-Agent": f"subloc/{VERSION}"}
    with (
        create_directory_atomically(output_directory) as staged_directory,
        tempfile.TemporaryDirectory(dir=staged_directory.parent) as download_directory,
        httpx.Client(headers=headers, timeout=TIMEOUT_SECONDS, follow_redirects=True) as client,
    ):
        downloader = Downloader(client, report_progress)
        directory = Path(download_directory)
        uniprot_path, protein_count = _download_uniprot(downloader, settings, directory)
        import_settings = _download_related_files(downloader, settings, uniprot_path)
        report_progress("Importing the files")
        draft = _build_draft(import_settings, settings.taxon, protein_count)
        if not import_settings.networks:
            draft.report.add_notes(
                "STRING",
                f"Release {settings.string_version} has no files for this organism, so the dataset "
                "has no network. Import one with `networks`, or try another `string_version`.",
            )
        extra_tables = {"sources": pd.DataFrame(downloader.sources)}
        write_dataset(
            staged_directory,
            output_directory.absolute().name,
            draft,
            extra_tables,
            taxon=settings.taxon,
        )
    return draft.report


def _build_draft(settings: ImportSettings, taxon: int, protein_count: int) -> DatasetDraft:
    """Return the draft. If `protein_count` is small, a note or the error names it as the cause."""
    if protein_count >= MIN_PROTEOME_SIZE:
        return build_dataset(settings)
    hint = _format_strain_hint(taxon, protein_count)
    try:
        draft = build_dataset(settings)
    except InputError as error:
        # Only the first sentence applies: the rest recommends the parameters of an import.
        reason = str(error).partition(". ")[0].removesuffix(".")
        raise InputError(f"{hint} The import failed: {reason}.") from error
    draft.report.add_notes("UniProt", hint)
    return draft


def _format_strain_hint(taxon: int, protein_count: int) -> str:
    count = f"only {protein_count:,}" if protein_count else "no"
    summary = f"UniProt has {count} reviewed proteins for taxon {taxon}."
    if (organism := get_organism(taxon)).taxon != taxon:
        return f"{summary} The {organism.name} proteome is under `taxon` {organism.taxon}."
    return f"{summary} It may list the proteome under a strain's taxon, such as 559292 for yeast."


def _download_related_files(
    downloader: Downloader, settings: FetchSettings, uniprot_path: Path
) -> ImportSettings:
    """Download the other files next to `uniprot_path`, and return the settings that import all."""
    directory = uniprot_path.parent
    uniprot_text = uniprot_path.read_text(encoding="utf-8")
    mnemonic = _find_most_common_match(ORGANISM_MNEMONIC_PATTERN, uniprot_text)
    term_paths = [
        _download_ontology(downloader, settings, directory),
        _download_go_annotations(downloader, settings, directory, mnemonic) or uniprot_path,
    ]
    if settings.kegg:
        kegg_code = _find_most_common_match(KEGG_CODE_PATTERN, uniprot_text)
        term_paths.append(_download_kegg(downloader, settings, directory, kegg_code))
    # STRING often uses the taxon of the species where UniProt uses that of a strain.
    taxon = _find_most_common_match(STRING_TAXON_PATTERN, uniprot_text) or str(settings.taxon)
    links_path = _download_string(downloader, settings, directory, taxon)
    return ImportSettings(
        base="none",
        sequences=str(uniprot_path),
        experimental=settings.experimental,
        terms=tuple(map(str, term_paths)),
        networks=(str(links_path),) if links_path else (),
        min_score=settings.min_score,
    )


def _download_uniprot(
    downloader: Downloader, settings: FetchSettings, directory: Path
) -> tuple[Path, int]:
    """Download the taxon's reviewed proteins into one table; return its path and row count."""
    first_url = (
        f"{settings.uniprot_url.rstrip('/')}/uniprotkb/search"
        f"?query=organism_id:{settings.taxon}+AND+reviewed:true"
        f"&format=tsv&size={UNIPROT_PAGE_SIZE}&fields={UNIPROT_FIELDS}"
    )
    url, page_path = first_url, directory / "uniprot page"
    lines_by_accession: dict[str, str] = {}
    releases = set()
    while url:
        response = downloader.download_file(url, page_path)
        header, lines, total_count = _parse_uniprot_page(response, page_path)
        previous_count = len(lines_by_accession)
        lines_by_accession |= {line.partition("\t")[0]: line for line in lines}
        row_count = len(lines_by_accession)
        releases.add(response.headers.get("x-uniprot-release", ""))
        downloader.report_progress(f"UniProt: {row_count:,} of {total_count:,} proteins")
        url = _get_next_page_url(response) if row_count > previous_count else ""
    has_reference_strain = get_organism(settings.taxon).taxon != settings.taxon
    if not total_count or (has_reference_strain and total_count < MIN_PROTEOME_SIZE):
        raise InputError(_format_strain_hint(settings.taxon, total_count))
    if row_count != total_count or len(releases) > 1:
        raise DownloadError(
            f"UniProt sent {row_count:,} of {total_count:,} proteins, from release "
            f"{' and '.join(sorted(releases))}. Try again."
        )
    path = directory / "uniprot.tsv"
    path.write_text("\n".join([header, *lines_by_accession.values(), ""]), encoding="utf-8")
    downloader.record_source(first_url, path, releases.pop())
    return path, row_count


def _parse_uniprot_page(response: httpx.Response, path: Path) -> tuple[str, list[str], int]:
    """Return the page's header line, its data lines, and the row count of all pages."""
    header, *lines = path.read_text(encoding="utf-8").removesuffix("\n").split("\n")
    total_count = response.headers.get("x-total-results", "")
    if not header.startswith("Entry\t") or not total_count.isdecimal():
        raise DownloadError(f"UniProt's response is not a table of proteins: {header[:80]!r}.")
    if any(line.count("\t") != header.count("\t") for line in lines):
        raise DownloadError("A page of UniProt's response is truncated. Try again.")
    return header, lines, int(total_count)


def _get_next_page_url(response: httpx.Response) -> str:
    """Return the absolute URL of the `next` link, or an empty string on the last page."""
    if not (link := response.links.get("next", {}).get("url")):
        return ""
    url = response.url.join(link)
    if url.host != response.url.host:
        raise DownloadError(f"UniProt's next page is on another host: {url}")
    return str(url)


def _download_ontology(downloader: Downloader, settings: FetchSettings, directory: Path) -> Path:
    url = f"{settings.go_url.rstrip('/')}/ontology/go-basic.obo"
    path = _download_source(downloader, url, directory, release_pattern=r"data-version: *(\S+)")
    if b"[Typedef]" not in path.read_bytes():  # these stanzas follow the last term
        raise DownloadError(f"The Gene Ontology file {path.name} is truncated. Try again.")
    return path


def _download_go_annotations(
    downloader: Downloader, settings: FetchSettings, directory: Path, mnemonic: str
) -> Path | None:
    """Return the path of the GAF file of the organism `mnemonic`, or None if GO has none."""
    for name in (f"gaf/{mnemonic}-uniprot.gaf.gz", f"goa_{mnemonic.lower()}.gaf.gz"):
        url = f"{settings.go_url.rstrip('/')}/annotations/{name}"
        try:
            return _download_source(
                downloader, url, directory, release_pattern=r"date-generated: *(\S+)"
            )
        except RemoteFileNotFoundError:
            continue
    downloader.report_progress(
        f"GO has no annotation file for {mnemonic}, so UniProt's GO terms are used."
    )
    return None


def _download_kegg(
    downloader: Downloader, settings: FetchSettings, directory: Path, organism_code: str
) -> Path:
    if not organism_code:
        raise InputError("UniProt links none of these proteins to KEGG. Try again without --kegg.")
    url = f"{settings.kegg_url.rstrip('/')}/link/pathway/{organism_code}"
    path = directory / "kegg_links.tsv"
    downloader.download_file(url, path)
    downloader.record_source(url, path, release="")
    return path


def _download_string(
    downloader: Downloader, settings: FetchSettings, directory: Path, taxon: str
) -> Path | None:
    """Return the path of the links file, next to the aliases, or None if STRING lacks either."""
    base_url, version = settings.string_url.rstrip("/"), settings.string_version
    paths = {}
    for kind in ("links", "aliases"):
        name = f"protein.{kind}.v{version}"
        url = f"{base_url}/download/{name}/{taxon}.{name}.txt.gz"
        try:
            paths[kind] = _download_source(downloader, url, directory, release=version)
        except RemoteFileNotFoundError as error:
            downloader.report_progress(f"STRING {version} has no {kind} for taxon {taxon}: {error}")
            return None
    return paths["links"]


def _download_source(
    downloader: Downloader,
    url: str,
    directory: Path,
    *,
    release: str = "",
    release_pattern: str = "",
) -> Path:
    """Download `url` into `directory`, record its provenance, and return its path.

    If `release_pattern` matches in the file's first 10 kB, its group is recorded as the release.
    """
    path = directory / url.rsplit("/", 1)[-1]
    downloader.report_progress(f"Downloading {path.name}")
    downloader.download_file(url, path)
    if release_pattern:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as stream:
            if match := re.search(release_pattern, stream.read(10_000).decode(errors="replace")):
                release = match[1]
    downloader.record_source(url, path, release)
    return path


def _find_most_common_match(pattern: str, text: str) -> str:
    """Return the most frequent value of the group of `pattern` in `text`, or an empty string."""
    counts = Counter(re.findall(pattern, text))
    return counts.most_common(1)[0][0] if counts else ""
