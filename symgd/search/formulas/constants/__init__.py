"""Both ends of β, μ and L."""
