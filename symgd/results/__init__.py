"""What a user gets: views of theorems."""
