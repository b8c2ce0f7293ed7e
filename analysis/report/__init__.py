"""The report. A figure is described once, then drawn by Plotly for the page or by Matplotlib for paper."""
