"""The formats that are a text file for each piece: .egg and .x."""
