"""The main job, put together."""

from symgd.analysis.findings import Analysis, analyze

__all__ = ["Analysis", "analyze"]
