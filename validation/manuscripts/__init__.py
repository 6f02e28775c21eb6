"""Find a manuscript's statistics, and test them against one another and against an analysis.

file -> readers/ -> passages and grids -> sentences, tables -> printed results
     -> implications (without data), against/ (with an analysis) -> judgement
"""
