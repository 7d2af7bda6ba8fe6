"""One module per page. Each defines `render_page` and `GLOSSARY_TERMS`."""
