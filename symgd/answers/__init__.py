"""From what a student types to "Read as", in pure Python, so that it also runs in a browser. See reading.py."""
