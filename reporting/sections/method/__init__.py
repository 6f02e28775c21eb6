"""The Data Analysis section: the cases, the measures, the model and its tests."""
