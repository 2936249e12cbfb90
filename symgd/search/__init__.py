"""The untrusted part: proposes certificates and witnesses by any means."""
