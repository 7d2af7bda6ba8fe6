"""Synchronization of a page's widgets with the URL, so that a link opens the same view.

`track_view` encloses a page. Each `bind_*` function sets a widget's value from the view's state,
and returns the widget's keyword arguments; the parameter's name is also the widget's key. The URL
is written once, after the page has rendered. Free text stays out of it unless the page calls
`publish_param`, since sequences and lists may be confidential.

Streamlit's own `bind="query-params"` is not used: it omits defaults that change over time, such
as the latest run, and publishes any text.
"""

import json
import uuid
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from urllib.parse import urlencode

import streamlit as st

type Params = dict[str, list[str]]

STATE_KEY = "view_state"
SHARED_PARAMS = ("model", "run", "protocol")
"""The sidebar's parameters, which carry over to the next page."""
REPLACE_URL_SCRIPT = """<script>
if (window.sublocUrlToken !== %(token)s) {
    window.sublocUrlToken = %(token)s;
    const url = new URL(location.href);
    const embedParams = [...url.searchParams].filter(([name]) => name.startsWith("embed"));
    url.search = %(query)s;
    for (const [name, value] of embedParams) url.searchParams.append(name, value);
    history.replaceState(history.state, "", url);
}
</script>"""
"""Writing `st.query_params` always adds a history entry, so completing a URL needs a script.

The token makes it run once, even if Streamlit mounts the element again.
"""


class _Binding(NamedTuple):
    encode: Callable[[Any], list[str]]
    """Converts the widget's value to the parameter's values."""
    rendered_values: list[str]
    previous_value: Any
    """The widget's value before the script set it. The client sends it until it has redrawn."""


@dataclass
class _PageState:
    params: Params = field(default_factory=dict)
    """The widgets' values, including those that are not published."""
    url_params: Params = field(default_factory=dict)
    """The parameters that were last written to the URL."""


@dataclass
class _ViewState:
    title: str = ""
    pages: dict[str, _PageState] = field(default_factory=dict)
    shared_params: Params = field(default_factory=dict)
    bindings: dict[str, _Binding] = field(default_factory=dict)
    scopes: dict[str, Hashable] = field(default_factory=dict)
    has_user_change: bool = False
    """Whether a widget has changed since the URL was last written."""
    client_params: Params = field(default_factory=dict)
    """What Streamlit's client reports, which REPLACE_URL_SCRIPT may not update."""
    link_params: Params | None = None
    """The URL's parameters if the current script run follows a navigation, and otherwise None."""
    published_params: Params = field(default_factory=dict)
    """The current script run's entry for each bound widget; empty if it is not published."""

    @property
    def page(self) -> _PageState:
        return self.pages.setdefault(self.title, _PageState())


@contextmanager
def track_view(title: str) -> Iterator[None]:
    """Read the view of the page `title` from the URL, and write it back after the enclosed block.

    A change by the user adds one history entry. Any other change replaces the current entry.
    """
    state = _get_state()
    url_params = {name: st.query_params.get_all(name) for name in st.query_params}
    is_known_url = url_params in (state.client_params, state.page.url_params)
    _collect_user_changes(state, ignore_stale=not is_known_url)
    if title != state.title or not (state.has_user_change or is_known_url):
        _navigate(state, title, url_params)
    state.client_params, state.published_params = url_params, {}
    yield
    published = state.published_params
    state.link_params = None
    state.bindings = {name: state.bindings[name] for name in published}
    state.shared_params |= {name: published[name] for name in SHARED_PARAMS if name in published}
    if state.has_user_change:
        _push_url(state)
        return
    # Unbound parameters are kept: their widgets may appear when a run or a training progresses.
    state.page.url_params = _drop_empty(published | _drop_names(url_params, published))
    if state.page.url_params != url_params:
        query = urlencode(state.page.url_params, doseq=True)
        arguments = {"token": json.dumps(uuid.uuid4().hex), "query": json.dumps(query)}
        st.html(REPLACE_URL_SCRIPT % arguments, unsafe_allow_javascript=True)


def get_param(name: str) -> str | None:
    """Return the view's value of the parameter `name`, without validating it."""
    values = _get_state().page.params.get(name)
    return values[-1] if values else None


def bind_choice(
    name: str,
    options: Iterable[str],
    default: str | None,
    format_func: Callable[[str], str] = str,
    *,
    publish_default: bool = False,
    scope: Hashable = None,
) -> dict[str, Any]:
    """Return the arguments for a radio or a selectbox.

    Args:
        name: The query parameter.
        options: The valid values. A link may also give an option's label.
        default: The value if the parameter is absent or invalid.
        format_func: Returns an option's label.
        publish_default: Whether to write `default` too, because it can differ for the recipient.
        scope: The widget is reset to `default` when this changes.
    """
    state, options = _get_state(), list(options)
    if state.scopes.setdefault(name, scope) != scope:
        state.page.params.pop(name, None)
        state.scopes[name] = scope
    value = next(reversed(_read_options(name, options, format_func)), default)

    def encode(option: str | None) -> list[str]:
        return [] if option is None or (option == default and not publish_default) else [option]

    arguments = _bind(name, value, encode)
    # The client stores an option's label, which can change, so the value is always sent.
    st.session_state[name] = value
    return arguments | {"options": options, "format_func": format_func}


def bind_multiselect(
    name: str, options: Sequence[str], format_func: Callable[[str], str]
) -> dict[str, Any]:
    """Return the arguments for a multiselect, which is empty by default."""
    arguments = _bind(name, _read_options(name, options, format_func), list)
    return arguments | {"options": options, "format_func": format_func}


def bind_slider(name: str, values: range, default: int) -> dict[str, Any]:
    """Return the arguments for a slider over `values`."""
    value = int(next(reversed(_read_options(name, list(map(str, values)))), default))
    arguments = _bind(name, value, lambda number: [] if number == default else [str(number)])
    return arguments | {"min_value": values[0], "max_value": values[-1], "step": values.step}


def bind_toggle(name: str) -> dict[str, Any]:
    """Return the arguments for a toggle, which is off by default."""
    return _bind(name, (get_param(name) or "").lower() == "true", _encode_boolean)


def bind_expander(name: str) -> dict[str, Any]:
    """Return the arguments for an expander, which is closed by default and may be in a fragment."""

    def push_change() -> None:
        state = _get_state()
        _collect_user_changes(state, ignore_stale=False)
        state.published_params[name] = _encode_boolean(st.session_state[name])
        _push_url(state)

    return bind_toggle(name) | {"on_change": push_change}


def bind_row_selection(name: str, row_ids: Sequence[str]) -> dict[str, Any]:
    """Return the arguments for a single-row selection of a dataframe, by its entry in `row_ids`."""

    def encode(value: dict) -> list[str]:
        return [row_ids[index] for index in value["selection"]["rows"] if index < len(row_ids)]

    selected_ids = _read_options(name, row_ids)[-1:] if get_param(name) else []
    return _bind(name, {"selection": {"rows": list(map(row_ids.index, selected_ids))}}, encode)


def bind_private_text(name: str) -> dict[str, Any]:
    """Return the arguments for a text input that a link can fill, but that is not published."""
    arguments = _bind(name, get_param(name) or "", lambda text: [text] if text else [])
    publish_param(name, "")
    return arguments


def publish_param(name: str, text: str) -> None:
    """Write `text` to the URL for the widget of `bind_private_text(name)`."""
    _get_state().published_params[name] = [text] if text else []


def show_link_limitation(text: str) -> None:
    """Display which part of the view a link does not reproduce."""
    st.caption(f":material/link_off: {text}")


def _get_state() -> _ViewState:
    return st.session_state.setdefault(STATE_KEY, _ViewState())


def _collect_user_changes(state: _ViewState, *, ignore_stale: bool) -> None:
    """Copy the changed widgets' values to the page's state.

    `ignore_stale` skips a widget that has its `previous_value`, as after a quick press of Back.
    """
    for name, binding in list(state.bindings.items()):
        if name not in st.session_state:
            continue
        values = binding.encode(value := st.session_state[name])
        if values == binding.rendered_values or (ignore_stale and value == binding.previous_value):
            continue
        state.page.params[name], state.has_user_change = values, True
        state.bindings[name] = binding._replace(rendered_values=values)
        if name in SHARED_PARAMS:  # the change may hide the widget, and so not be published
            state.shared_params[name] = values


def _navigate(state: _ViewState, title: str, url_params: Params) -> None:
    """Take the view from `url_params`, or restore it if the user returns to the page `title`."""
    is_other_page, state.title = title != state.title, title
    if is_other_page and not url_params:
        state.page.params |= state.shared_params
    elif not (is_other_page and url_params == state.page.url_params):
        state.page.params = state.shared_params | url_params
    state.link_params, state.has_user_change = url_params, False
    state.bindings, state.scopes = {}, {}


def _read_options(
    name: str, options: Collection[str], format_func: Callable[[str], str] = str
) -> list[str]:
    """Return the options that the parameter `name` selects. Warn if a link has an invalid one."""
    state = _get_state()
    lookup = {format_func(option): option for option in options} | {each: each for each in options}
    if any(text and text not in lookup for text in (state.link_params or {}).get(name, ())):
        st.warning(f"The link's `{name}` is not available here, so this view differs from it.")
    selected = (lookup[text] for text in state.page.params.get(name, ()) if text in lookup)
    return list(dict.fromkeys(selected))


def _bind(name: str, value: Any, encode: Callable[[Any], list[str]]) -> dict[str, Any]:
    state, values = _get_state(), encode(value)
    previous_value = st.session_state.get(name)
    is_mounted = name in state.bindings and name in st.session_state
    # Sending an unchanged value would overwrite text that is being typed.
    if not is_mounted or encode(previous_value) != values:
        st.session_state[name] = value
    state.bindings[name] = _Binding(encode, values, previous_value)
    state.page.params[name] = state.published_params[name] = values
    return {"key": name}


def _push_url(state: _ViewState) -> None:
    state.page.url_params = state.client_params = _drop_empty(state.published_params)
    state.has_user_change = False
    st.query_params.from_dict(state.page.url_params)


def _encode_boolean(value: bool) -> list[str]:
    return ["true"] if value else []


def _drop_empty(params: Params) -> Params:
    return {name: values for name, values in params.items() if values}


def _drop_names(params: Params, names: Collection[str]) -> Params:
    return {name: values for name, values in params.items() if name not in names}
