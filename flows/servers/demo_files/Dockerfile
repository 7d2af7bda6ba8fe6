# pyopal has no wheel for this Python, so the requirements are installed where there is a compiler.
FROM python:{python} AS build
COPY requirements.txt .
RUN python -m venv /opt/venv && /opt/venv/bin/pip install --no-cache-dir -r requirements.txt

FROM python:{python}-slim
RUN useradd --create-home --uid 1000 visitor
COPY --from=build /opt/venv /opt/venv
ENV PATH=/opt/venv/bin:$PATH
WORKDIR /app
COPY . .
USER visitor
RUN python -c "from subloc.core.features.language_model import resolve_language_model; resolve_language_model('{checkpoint}').download_files()"
EXPOSE 8501
# A Space sets SPACE_ID and is shown in a cross-site frame, where uploads need this cookie. It
# requires HTTPS, so other hosts keep the default.
CMD ["sh", "-c", "exec streamlit run streamlit_app.py --server.address=0.0.0.0 --server.port=8501 ${{SPACE_ID:+--server.xsrfCookieSameSite=none --server.xsrfCookiePartitioned=true}}"]
