"""The search for models with several functions, sets, maps, free sequences, noise and quantified assumptions."""
