"""The settings of importing and fetching a dataset, shared by every interface."""

from typing import Annotated

from pydantic import Field

from subloc.core.settings import FrozenSettings

Experimental = Annotated[
    bool, Field(description="Keep only UniProt locations with experimental evidence.")
]
MinScore = Annotated[int, Field(ge=0, le=1000, description="Minimum STRING score of an edge.")]


class ImportSettings(FrozenSettings):
    """The input files of a dataset. A part without an input file is copied from `base`."""

    base: str = Field("", description="A dataset directory, or `none`. Empty means `human`.")
    sequences: str | None = Field(None, description="FASTA, a UniProt table or its flat file.")
    labels: str | None = Field(None, description="A table of ids and locations.")
    label_column: str | None = Field(None, description="The location column of that table.")
    id_column: str | None = Field(None, description="The id column of that table.")
    sheet: str | None = Field(None, description="The worksheet of that table, in a workbook.")
    experimental: Experimental = False
    terms: tuple[str, ...] = Field((), description="GAF, OBO, KEGG links, or tables of terms.")
    networks: tuple[str, ...] = Field((), description="STRING links, PSI-MITAB or edge lists.")
    aliases: tuple[str, ...] = Field((), description="STRING's aliases, or tables of other ids.")
    min_score: MinScore = 400
    features: str | None = Field(None, description="A table of ids and numeric features.")


class FetchSettings(FrozenSettings):
    """The organism to download, and the providers' URLs."""

    taxon: int = Field(9606, ge=1, description="The organism's NCBI taxon: 10090 is the mouse.")
    kegg: bool = Field(False, description="Also KEGG's pathways, which are for academic use only.")
    experimental: Experimental = False
    min_score: MinScore = 400
    string_version: str = Field("12.5", pattern=r"^\d+(\.\d+)?$", description="STRING's release.")
    uniprot_url: str = Field("https://rest.uniprot.org", description="UniProt's API, or a mirror.")
    string_url: str = Field("https://stringdb-downloads.org", description="STRING's downloads.")
    go_url: str = Field("https://current.geneontology.org", description="GO's downloads.")
    kegg_url: str = Field("https://rest.kegg.jp", description="KEGG's API.")
