"""The descent lemma, the convergence theorems and step schedules."""
