"""Analysis files: several models and calculations, with their data and outputs, in TOML."""
