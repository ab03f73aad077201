"""glTF 2.0. The readers share no code with the writer, so that they can check it."""
