"""The Streamlit dashboard. It reads the results that the flows store, and never imports a flow."""
