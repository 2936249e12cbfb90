"""The main job, put together."""

from symgd.analysis.analysing import Analysis, analyze

__all__ = ["Analysis", "analyze"]
