"""Objectives built from data."""
