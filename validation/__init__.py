"""Is it right? The reference engine, the cross-check, and checks of assumptions and claims."""
