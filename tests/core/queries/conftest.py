import pytest

from subloc.core.formats.input_file import InputFile
from subloc.core.queries.reader import QueryReader
from subloc.storage.models import find_model


@pytest.fixture(scope="session")
def catalog():
    return find_model("bundled")


@pytest.fixture(scope="session")
def read_request(catalog):
    """Return the request in a file with the given text or bytes."""

    def read_content(content, file_name="list.txt", **options):
        content = content.encode() if isinstance(content, str) else content
        return QueryReader(catalog, **options).read_file(InputFile(file_name, content))

    return read_content


@pytest.fixture(scope="session")
def read_names(read_request):
    return lambda *args, **options: [q.query for q in read_request(*args, **options).queries]


@pytest.fixture(scope="session")
def read_accessions(read_request):
    """Return the human protein whose prediction each row gets, or "" for none."""
    return lambda *args, **options: [
        query.model_accession for query in read_request(*args, **options).queries
    ]
