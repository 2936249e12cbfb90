"""The kinds of question. Each words itself, derives its own solution, and judges an answer by its properties."""
