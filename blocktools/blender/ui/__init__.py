"""What the artist sees: panels, lists, pictures and the overlay."""
