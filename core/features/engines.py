"""The optional embedding engines, gensim and node2vec, which `pip install` does not provide."""

from importlib.util import find_spec

from subloc.core.errors import MissingDependencyError
from subloc.core.settings import FunctionalSettings


def require_engine(setting: str, engine: str) -> None:
    """Raise MissingDependencyError if `engine`, the value of `setting`, lacks a package."""
    packages = {"gensim": ["gensim"], "node2vec": ["gensim", "node2vec"]}.get(engine, [])
    if missing := [package for package in packages if not find_spec(package)]:
        raise MissingDependencyError(
            f'{setting} = "{engine}" needs {" and ".join(missing)}, which `make install` provides '
            f'in a clone of subloc. Install it that way, or set {setting} = "subloc".'
        )


def resolve_functional_engine(settings: FunctionalSettings) -> FunctionalSettings:
    """Return `settings` with the engine `auto` replaced: by gensim if installed, else subloc."""
    require_engine("functional.engine", settings.engine)
    if settings.engine != "auto":
        return settings
    return settings.model_copy(update={"engine": "gensim" if find_spec("gensim") else "subloc"})
