"""Everything but the dashboard. It never imports Streamlit."""
