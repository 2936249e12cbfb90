"""The `symgd` command."""
