"""Paints the charts that ``tuner.reports.charts`` describes."""
