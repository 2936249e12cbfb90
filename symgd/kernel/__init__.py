"""The trusted part: the only code that may say proved or refuted."""
