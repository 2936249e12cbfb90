"""The rules and witnesses behind convexity, β, μ and inequalities."""
