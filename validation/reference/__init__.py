"""A second least-squares engine, written from scratch so that it shares no fault with the first."""
