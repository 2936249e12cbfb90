"""Results with their formulas typeset: as Markdown for a notebook, and as a page that opens offline."""
